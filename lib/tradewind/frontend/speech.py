"""Which frames are speech, judged by their energy, or by their speech-band level where hum hides the energy."""

from collections.abc import Iterable

import numpy as np

from tradewind.arrays import Array
from tradewind.frontend.causal import causal_stage, is_hidden
from tradewind.frontend.cues import LEVEL, NATS_PER_DECIBEL, cues_of
from tradewind.frontend.levels import above_quietest, fit_levels, loud_threshold
from tradewind.frontend.settings import Analysis, Detection
from tradewind.frontend.stream import Stream
from tradewind.recording import Recording

_FEWEST_FRAMES = 10
_FEWEST_HIDDEN = 30  # frames; more than the start of a noise passes for
_AMPLE_RANGE = 30 * NATS_PER_DECIBEL  # energy that spans this much hides nothing, which saves looking


def detect_in_blocks(blocks: Iterable[Recording], column: int, settings: Detection, analysis: Analysis | None) -> Array:
    """The mask (T,) of speech among the frames already selected. A steady sound, however loud, has none.

    The recording comes in consecutive blocks, which may be gone through more than once, with its energy in `column`.
    Only with the `analysis` that made the features can speech be found under hum.
    """
    if settings.method == "causal":
        return _causal(blocks, column, settings, analysis)
    parts = [(block.speech, block.frames[:, column][block.speech]) for block in blocks]
    speech, loudness = map(np.concatenate, zip(*parts, strict=True))
    if len(loudness) < _FEWEST_FRAMES:
        return np.zeros_like(speech)
    ordered, rare = np.sort(loudness), len(loudness) // 50
    if analysis and ordered[-1 - rare] - ordered[rare] < _AMPLE_RANGE:
        level = np.concatenate([cues_of(block.speech_frames, column, analysis)[:, LEVEL] for block in blocks])
        if _hides_speech(loudness, level, _causal(blocks, column, settings, analysis)[speech]):
            loudness, ordered = level, np.sort(level)
    rare = min(rare, 20)  # a click or a dropout does not count
    if ordered[-1 - rare] - ordered[rare] < settings.min_range_nats:
        return np.zeros_like(speech)
    if settings.method == "features":
        values = np.concatenate([block.speech_frames for block in blocks])
        values[:, column] = loudness
        speech[speech.copy()] = _loud(values, column, settings)
    else:
        speech[speech.copy()] = _loud(loudness[:, None], 0, settings)
    return speech


def _causal(blocks: Iterable[Recording], column: int, settings: Detection, analysis: Analysis | None) -> Array:
    stream = Stream([causal_stage(settings, column, analysis)])
    return np.concatenate([block.speech & stream.push(block.frames) for block in blocks])


def _hides_speech(energy: Array, level: Array, heard: Array) -> bool:
    """Whether what the causal detector heard stands out in level alone. Rumble and typing stand out unheard."""
    if heard.sum() < _FEWEST_HIDDEN:
        return False
    quiet = level <= np.quantile(level, 0.1)
    return is_hidden(energy[heard].mean() - energy[quiet].mean(), level[heard].mean() - level[quiet].mean())


def _loud(values: Array, column: int, settings: Detection) -> Array:
    values = values.astype(np.float64)
    mixture = fit_levels(values, column, settings.gaussians, settings.iterations, standardised=False)
    if settings.alpha is None:
        return above_quietest(values, column, mixture)
    return values[:, column] > loud_threshold(mixture, column, settings.alpha)
