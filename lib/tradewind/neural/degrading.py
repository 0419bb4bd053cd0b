"""Copies of clean speech as it would sound over a narrow channel, in a noisy room, compressed, or higher."""

import io
from collections.abc import Callable

import numpy as np
import soundfile
import soxr

from tradewind.arrays import Array
from tradewind.frontend.settings import FilterBank

_RATE = FilterBank.rate
_TELEPHONE_HZ = 300, 3400


def _clean(samples: Array, _: np.random.Generator) -> Array:
    return samples


def _narrowband(samples: Array, _: np.random.Generator) -> Array:
    return soxr.resample(soxr.resample(samples, _RATE, 8000), 8000, _RATE)


def _telephone(samples: Array, random: np.random.Generator) -> Array:
    """Band-limited, with noise 35 dB down in place of a codec's."""
    low, high = _TELEPHONE_HZ
    passed = _filtered(
        _with_noise(samples, 35, 0, random), lambda hz: (1 + (low / hz) ** 8 + (hz / high) ** 40) ** -0.5
    )
    return _narrowband(passed, random)


def _noisy_room(samples: Array, random: np.random.Generator) -> Array:
    """A reverberation time of up to 0.6 s, and noise between white and brown at 5 to 20 dB below the speech."""
    from scipy.signal import fftconvolve

    length = round(random.uniform(0.1, 0.6) * _RATE)
    response = random.normal(size=length) * 1000.0 ** (-np.arange(length) / length)
    response[0] = np.linalg.norm(response) * random.uniform(1, 3)  # the direct sound
    echoing = fftconvolve(samples, response / np.linalg.norm(response))[: len(samples)]
    return _with_noise(echoing, random.uniform(5, 20), random.uniform(0, 1), random)


def _compressed(samples: Array, random: np.random.Generator) -> Array:
    """MP3 at a low rate, whose band ends between narrow and wide."""
    rate, file = int(random.choice((11025, _RATE))), io.BytesIO()
    soundfile.write(file, soxr.resample(samples, _RATE, rate), rate, format="MP3")
    file.seek(0)
    return soxr.resample(soundfile.read(file, dtype="float32")[0], rate, _RATE)


def higher(samples: Array, random: np.random.Generator) -> Array:
    """Played 10% to 40% faster: another and smaller person, such as a child. So it is not among the CONDITIONS."""
    return soxr.resample(samples, random.uniform(1.1, 1.4) * _RATE, _RATE)


def _with_noise(samples: Array, ratio_db: float, tilt: float, random: np.random.Generator) -> Array:
    noise = _filtered(random.normal(size=len(samples)), lambda hz: np.maximum(hz, 100) ** -tilt)
    return (samples + noise * samples.std() / noise.std() * 10 ** (-ratio_db / 20)).astype(np.float32)


def _filtered(samples: Array, gain: Callable[[Array], Array]) -> Array:
    size = 1 << len(samples).bit_length()
    hertz = np.maximum(np.fft.rfftfreq(size, 1 / _RATE), 1)
    return np.fft.irfft(np.fft.rfft(samples, size) * gain(hertz))[: len(samples)].astype(np.float32)


#: Each maps samples (n,) at 16 kHz to a copy. The first leaves them as they are.
CONDITIONS = (_clean, _narrowband, _telephone, _noisy_room, _compressed)
#: The places of those that have the whole band, and of those that lack all above 4 kHz.
WIDE, NARROW = (0, 3), (1, 2)
