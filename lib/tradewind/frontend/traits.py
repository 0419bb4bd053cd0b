"""A few numbers that say more of how speech was recorded than of who spoke."""

import numpy as np

from tradewind.arrays import Array
from tradewind.frontend.cepstra import SILENCE
from tradewind.frontend.filters import cosine_basis, mel_centres
from tradewind.frontend.settings import Analysis, Cepstra
from tradewind.recording import Recording

TRAIT_COUNT = 14
_BANDS, _QUARTERS = 24, 4
_FALL_FRAMES = 4
_ORDER_GROUPS = slice(0, 4), slice(4, 10), slice(10, 19)  # of cepstra: the spectrum's tilt, formants and fine shape
_TINY = 1e-6


def traits_of(features: Recording, analysis: Analysis) -> Array:
    """The traits (14,) of features that are not yet normalised, and hold speech. Gain does not change them."""
    bands, speech = _log_bands(features.frames, analysis), features.speech
    audible = features.frames[:, analysis.energy_column] > SILENCE if analysis.energy else np.ones_like(speech)
    spoken = bands[speech]
    cepstra = bands @ cosine_basis(_BANDS, _ORDER_GROUPS[-1].stop).astype(np.float32)
    paces = (_pace(cepstra, speech, audible, lag) for lag in (1, 3))
    return np.concatenate((_falls(bands, speech, audible), _edges(spoken), *paces, _smoothness(spoken)))


def _log_bands(frames: Array, analysis: Analysis) -> Array:
    """The log power (T, 24) in mel bands across the analysis's range, as far as the features keep it."""
    filters = analysis.filter_count
    weights = np.eye(filters)
    if isinstance(analysis, Cepstra):
        weights = cosine_basis(filters, min(analysis.cepstra, filters - 1)).T
    places = np.linspace(0, filters - 1, _BANDS)
    resampling = np.maximum(max(places[1], 1) - np.abs(np.arange(filters)[:, None] - places), 0)  # (filters, 24)
    resampling /= resampling.sum(axis=0)
    bands = frames[:, : len(weights)] @ (weights @ resampling).astype(np.float32)
    turns = np.exp(2j * np.pi * (mel_centres(analysis) @ resampling) / analysis.rate)
    emphasis = np.log(np.abs(1 - analysis.preemphasis * turns) ** 2).astype(np.float32)
    # Cepstra from c1 keep only the spectrum's shape, so its level comes from the energy, which had no pre-emphasis.
    shapes = bands - np.log(np.exp(bands - emphasis).sum(axis=1, keepdims=True))
    return shapes + frames[:, [analysis.energy_column]] if analysis.energy else shapes


def _changes(values: Array, speech: Array, audible: Array, lag: int) -> Array:
    """Over `lag` frames, wherever either end is speech. Padding with digital silence adds none."""
    wanted = (speech[lag:] | speech[:-lag]) & audible[lag:] & audible[:-lag]
    return (values[lag:] - values[:-lag])[wanted]


def _log_size(changes: Array) -> Array:
    """The log root mean square (D,) of each column."""
    return np.log(np.square(changes).sum(axis=0, dtype=np.float64) / max(len(changes), 1) + _TINY) / 2


def _falls(bands: Array, speech: Array, audible: Array) -> Array:
    """How fast sound dies away in each quarter of the bands (4,). Echo and noise slow it."""
    levels = np.log(np.exp(bands).reshape(len(bands), _QUARTERS, -1).sum(axis=2))
    return _log_size(np.minimum(_changes(levels, speech, audible, _FALL_FRAMES), 0))


def _edges(spoken: Array) -> Array:
    """The two lowest bands and the highest against their neighbours (3,). A channel cuts them."""
    mean = spoken.mean(axis=0)
    return np.append(mean[:2] - mean[3:6].mean(), mean[-1] - mean[-6:-2].mean())


def _pace(cepstra: Array, speech: Array, audible: Array, lag: int) -> Array:
    """How much of their spread three groups of cepstra cover in `lag` frames (3,)."""
    spoken = cepstra[speech]
    shares = _log_size(_changes(cepstra, speech, audible, lag)) - _log_size(spoken - spoken.mean(axis=0))
    return np.array([shares[group].mean() for group in _ORDER_GROUPS])


def _smoothness(spoken: Array) -> Array:
    """The correlation of neighbouring low bands (1,). It falls where harmonics lie far apart, as a child's do."""
    low = spoken[:, 3:15]
    standard = (low - low.mean(axis=0)) / (low.std(axis=0) + _TINY)
    return np.array([(standard[:, 1:] * standard[:, :-1]).mean()])
