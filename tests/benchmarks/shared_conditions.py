"""Verify's false accepts and misses when everybody in a protocol shares one simulated condition.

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
from tradewind.experiment.protocol import read_protocol
from tradewind.io.audio import read_audio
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
    "unchanged": lambda samples, _: samples,
    "office": lambda samples, random: with_noise(in_room(samples, 0.3, 2.5), 28, random),
    "hall": lambda samples, _: in_room(samples, 0.7, 1.2),
    "noise": lambda samples, random: with_noise(samples, 15, random),
    "telephone": lambda samples, random: sosfilt(_TELEPHONE_BAND, with_noise(samples, 40, random)),
    "higher": lambda samples, _: soxr.resample(samples, 1.15 * RATE, RATE),
}


def error_rates(system, protocol, condition, single):
    """The shares of decided impostor trials that are accepted, and of decided target trials that are not."""

    def hear(segment):
        samples = condition(read_audio(protocol.audio[segment], RATE), keyed_random(0, segment))
        return system.hear((samples, RATE))

    def enrol(model):
        segments = protocol.enrol[model]
        return system.enrolment(list(map(hear, segments[len(segments) // 2 :][:1] if single else segments)))

    def margins(group):
        test, rows = group
        heard, models = hear(trials.segment_ids[test]), trials.models[rows]
        if heard.seconds < LEAST_SPEECH:
            return np.nan
        ratios = system.calibration.ratios(system.scores(gallery, heard, models), gallery, heard, models)
        return ratios - system.calibration.thresholds(FALSE_ACCEPT, gallery, heard)[models]

    trials, workers = protocol.trials, Workers()
    gallery = system.gallery(dict(zip(trials.model_ids, workers.map(enrol, trials.model_ids), strict=True)))
    tests, above = list(groups(trials.segments)), np.empty(len(trials))
    for (_, rows), margin in zip(tests, workers.map(margins, tests), strict=True):
        above[rows] = margin
    decided = np.isfinite(above)
    return (above[decided & ~trials.targets] >= 0).mean(), (above[decided & trials.targets] < 0).mean()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("protocol", type=Path)
    parser.add_argument("systems", type=Path, nargs="+")
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=list(CONDITIONS))
    parser.add_argument("--single", action="store_true", help="enrol on one recording")
    options = parser.parse_args()
    protocol = read_protocol(options.protocol)
    for path in options.systems:
        for name in options.conditions:
            accepted, missed = error_rates(tradewind.load(path), protocol, CONDITIONS[name], options.single)
            print(f"{path} {name}: {accepted:.2%} false accepts, {missed:.1%} misses", flush=True)
