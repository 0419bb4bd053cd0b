import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st

from live_support import RATE, steady_sounds
from tradewind.errors import InputError
from tradewind.frontend.causal import causal_stage
from tradewind.frontend.cepstra import extract
from tradewind.frontend.settings import Cepstra, Detection
from tradewind.frontend.speech import detect_in_blocks
from tradewind.frontend.stream import Stream, run_stages
from tradewind.live.resample import REACH, Resampler
from tradewind.recording import decided
from tradewind.windows import Windows

CAUSAL = Detection(method="causal")


@pytest.mark.parametrize("source, rate", [(16000, 8000), (44100, 8000), (48000, 16000), (11025, 8000), (8000, 16000)])
def test_live_resampling_is_soxr_without_its_delay(source, rate):
    samples = np.random.default_rng(0).normal(0, 0.1, source // 2 + 7).astype(np.float32)
    resampler, parts = Resampler(source, rate), []
    for start in range(0, len(samples), 97):
        parts.append(resampler.push(samples[start : start + 97]))
        assert sum(map(len, parts)) / rate >= start / source - REACH
    parts.append(resampler.push(samples[:0], last=True))
    errors = np.abs(np.concatenate(parts) - soxr.resample(samples, source, rate))
    assert errors[round(REACH * rate) :].max() < 2e-6 and errors.max() < 1e-3  # soxr's own stages start abruptly


@pytest.mark.parametrize("source", [0, 100, 44101, 10**9])
def test_odd_rates_are_refused(source):
    with pytest.raises(InputError, match="usual rate"):
        Resampler(source, 8000)


@pytest.mark.parametrize(
    "cepstra, detection",
    [
        (Cepstra(deltas=0), CAUSAL),
        (
            Cepstra(frame_length=0.04, filters=72, high=3900, cepstra=72, deltas=0),
            Detection(method="causal", new_shape=18),
        ),
    ],
)
@pytest.mark.parametrize("floor", [0, 1e-3])
@pytest.mark.parametrize("name", steady_sounds())
def test_steady_sounds_get_no_decision_even_as_they_start_stop_beep_or_swell(name, floor, cepstra, detection):
    sound, quiet = steady_sounds()[name], np.zeros(12037)
    time = np.arange(len(sound)) / RATE
    samples = np.concatenate([quiet, sound, quiet, sound * (time * 2.1 % 1 < 0.5), quiet, sound * time / 3])
    samples += np.random.default_rng(1).normal(0, floor, len(samples))
    speech = detect_in_blocks([extract([samples], cepstra)], cepstra.cepstra, detection, cepstra)
    assert not decided(speech, Windows(min_speech=0.3)).any()


@given(st.integers(1, 200))
def test_the_detector_needs_no_more_than_its_memory(size):
    frames = np.random.default_rng(0).normal(0, 1.4, (500, 13)).astype(np.float32)
    whole, stream = run_stages([causal_stage(CAUSAL, 12)], frames), Stream([causal_stage(CAUSAL, 12)])
    assert 0.2 < whole.mean() < 0.98
    np.testing.assert_array_equal(
        np.concatenate([stream.push(frames[i : i + size]) for i in range(0, 500, size)]), whole
    )
