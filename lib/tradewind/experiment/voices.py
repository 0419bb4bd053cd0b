"""Synthetic voices for the demo and the tests: a buzz through vowel resonances. They are no measure of accuracy."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from tradewind.arrays import Array, keyed_random

# The first four resonances, in Hz, of a few vowel-like sounds.
_VOWELS = np.array(
    [
        [300, 2200, 2800, 3400],
        [420, 1950, 2550, 3350],
        [650, 1700, 2400, 3300],
        [720, 1150, 2450, 3300],
        [520, 880, 2400, 3200],
        [330, 850, 2250, 3150],
        [500, 1400, 2300, 3250],
    ]
)


@dataclass(frozen=True)
class Voice:
    pitch: float  # Hz
    resonances: Array  # (vowels, 4) Hz
    bandwidths: Array  # (4,) Hz
    breath: float

    @classmethod
    def draw(cls, seed: int, speaker: str) -> "Voice":
        # Experiments split speakers by the draw of their name alone, which would give one side all the deep voices.
        random = keyed_random(seed, speaker, "voice")
        resonances = _VOWELS * random.uniform(0.92, 1.08) * random.normal(1, 0.06, _VOWELS.shape)
        return cls(random.uniform(95, 230), resonances, random.uniform(70, 160, 4), random.uniform(0.02, 0.1))


def utterance(voice: Voice, seconds: float, rate: int, seed: int, session: str, name: str) -> Array:
    """Syllables and pauses (samples,). A session has its own microphone, noise and slight change of voice."""
    room, random = keyed_random(seed, session), keyed_random(seed, session, name)
    drift, microphone, noise = room.normal(1, 0.008, 4), room.normal(0, 0.12, 4), 10 ** room.uniform(-3.9, -3.7)
    parts = [np.zeros(rate // 5)]
    while sum(map(len, parts)) < seconds * rate:
        for _ in range(random.integers(2, 6)):
            parts += [_consonant(rate, random), _vowel(voice, drift, rate, random)]
        parts.append(np.zeros(int(random.uniform(0.08, 0.3) * rate)))
    samples = np.convolve(np.concatenate(parts), np.r_[1, microphone])[: round(seconds * rate)]
    return (samples + random.normal(0, noise, len(samples))).astype(np.float32)


def _consonant(rate: int, random: np.random.Generator) -> Array:
    """A short hiss. Vowels alone are so steady that the live detector takes them for a run of tones."""
    length = int(random.uniform(0.03, 0.06) * rate)
    hiss = lfilter([1], [1, -1.6 * np.cos(random.uniform(0.3, 3)), 0.64], random.normal(size=length))
    return hiss * np.hanning(length) ** 0.5 * (0.008 / hiss.std())


def _vowel(voice: Voice, drift: Array, rate: int, random: np.random.Generator) -> Array:
    length = int(random.uniform(0.1, 0.25) * rate)
    cycles = np.cumsum(voice.pitch * np.linspace(random.normal(1, 0.06), random.normal(1, 0.06), length) / rate)
    sound = np.diff(np.floor(cycles), prepend=0) + random.normal(0, voice.breath, length)
    resonances = voice.resonances[random.integers(len(_VOWELS))] * drift * random.normal(1, 0.02, 4)
    for centre, bandwidth in zip(resonances, voice.bandwidths, strict=True):
        radius = np.exp(-np.pi * bandwidth / rate)
        sound = lfilter([1], [1, -2 * radius * np.cos(2 * np.pi * centre / rate), radius**2], sound)
    sound = (sound - sound.mean()) * np.hanning(length) ** 0.5
    return sound * (random.uniform(0.03, 0.07) / sound.std())
