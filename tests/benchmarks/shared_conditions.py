"""Verify's errors on a protocol, as it is and when everybody in it shares one simulated condition.

python tests/benchmarks/shared_conditions.py PROTOCOL SYSTEM... [--conditions NAME...] [--single]
"""

import argparse
from pathlib import Path

import numpy as np
import soxr
from scipy.signal import butter, fftconvolve, sosfilt

import tradewind
from tradewind.arrays import groups, keyed_random
from tradewind.batch.workers import Workers
from tradewind.experiment.protocol import read_protocol, segments_of
from tradewind.io.audio import read_audio
from tradewind.scores.bootstrap import Draws
from tradewind.scores.conditions import Conditions
from tradewind.system.model import LEAST_SPEECH

RATE = 16_000
FALSE_ACCEPT = 0.01


def with_noise(samples, ratio_db, random):
    """Pink noise, so far below the recording's level."""
    hertz = np.fft.rfftfreq(len(samples), 1 / RATE)
    noise = np.fft.irfft(np.fft.rfft(random.normal(size=len(samples))) / np.sqrt(np.maximum(hertz, 100)), len(samples))
    return samples + noise * samples.std() / noise.std() * 10 ** (-ratio_db / 20)


def in_room(samples, reverberation_seconds, direct_ratio):
    """Always the same room, whose direct sound has so many times the amplitude of its echoes."""
    length = round(reverberation_seconds * RATE)
    response = keyed_random(0, "room").normal(size=length) * 1000.0 ** (-np.arange(length) / length)
    response[0] = direct_ratio * np.linalg.norm(response)
    return fftconvolve(samples, response / np.linalg.norm(response))[: len(samples)]


_TELEPHONE_BAND = butter(6, (250, 3500), "bandpass", fs=RATE, output="sos")
CONDITIONS = {
    "unchanged": None,
    "office": lambda samples, random: with_noise(in_room(samples, 0.3, 2.5), 28, random),
    "hall": lambda samples, _: in_room(samples, 0.7, 1.2),
    "noise": lambda samples, random: with_noise(samples, 15, random),
    "telephone": lambda samples, random: sosfilt(_TELEPHONE_BAND, with_noise(samples, 40, random)),
    "higher": lambda samples, _: soxr.resample(samples, 1.15 * RATE, RATE),
}


def audio_under(protocol, condition):
    """Each enrolment and test segment's audio."""

    def changed(segment):
        samples = condition(read_audio(protocol.audio[segment], RATE), keyed_random(0, segment))
        return samples.astype(np.float32), RATE

    if condition is None:
        return protocol.audio
    segments = [*segments_of(protocol.enrol), *protocol.trials.segment_ids]
    return dict(zip(segments, Workers().map(changed, segments), strict=True))


def verified(system, protocol, audio, single):
    """Each trial's llr and threshold (2, N); NaN where the test has too little speech."""

    def enrol(model):
        segments = protocol.enrol[model]
        chosen = segments[len(segments) // 2 :][:1] if single else segments
        return system.enrolment([system.hear(audio[segment]) for segment in chosen])

    def verify(group):
        test, rows = group
        heard, models = system.hear(audio[trials.segment_ids[test]]), trials.models[rows]
        if heard.seconds < LEAST_SPEECH:
            return np.nan
        ratios = system.calibration.ratios(system.scores(gallery, heard, models), gallery, heard, models)
        return ratios, system.calibration.thresholds(FALSE_ACCEPT, gallery, heard)[models]

    trials, workers = protocol.trials, Workers()
    gallery = system.gallery(dict(zip(trials.model_ids, workers.map(enrol, trials.model_ids), strict=True)))
    tests, answers = list(groups(trials.segments)), np.empty((2, len(trials)))
    for (_, rows), answer in zip(tests, workers.map(verify, tests), strict=True):
        answers[:, rows] = answer
    return answers


def summary(protocol, answers):
    """Of the trials that got a decision. The interval is from resampling speakers."""
    decided = np.isfinite(answers[0])
    trials, (ratios, thresholds) = protocol.trials.take(decided), answers[:, decided]
    accepted, impostors = ratios >= thresholds, ~trials.targets
    draws = Draws.of(Conditions(protocol.trials, protocol.meta).speakers, resamplings=1000, seed=0)
    _, (passed, tried) = draws.totals(
        trials, np.array([accepted & impostors, impostors]), np.zeros(len(trials), int), 1
    )
    rates, figures = passed / tried, tradewind.metrics(ratios, trials.targets)
    low, high = np.quantile(rates[1:], (0.025, 0.975))
    return (
        f"{rates[0]:.2%} false accepts [{low:.2%}, {high:.2%}], {1 - accepted[trials.targets].mean():.1%} misses, "
        f"EER {figures.eer:.2%}, Cllr {figures.cllr:.3f}, minCllr {figures.min_cllr:.3f}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("protocol", type=Path)
    parser.add_argument("systems", type=Path, nargs="+")
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=list(CONDITIONS))
    parser.add_argument("--single", action="store_true", help="enrol on one recording")
    options = parser.parse_args()
    protocol = read_protocol(options.protocol)
    for name in options.conditions:
        audio = audio_under(protocol, CONDITIONS[name])
        for path in options.systems:
            answers = verified(tradewind.load(path), protocol, audio, options.single)
            print(f"{path} {name}: {summary(protocol, answers)}", flush=True)
