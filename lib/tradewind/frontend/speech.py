"""Which frames are speech, judged by their energy."""

from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tradewind.arrays import Array, neighbours
from tradewind.frontend.normalise import mean_and_deviation
from tradewind.frontend.settings import Detection
from tradewind.frontend.stream import Stage, run_stages
from tradewind.gmm.density import Gaussians
from tradewind.gmm.estimate import maximise
from tradewind.gmm.model import Gmm
from tradewind.recording import Recording

_NATS_PER_DECIBEL = np.log(10) / 10
_FEWEST_FRAMES = 10


def detect_speech(recording: Recording, energy_column: int, settings: Detection) -> Array:
    """The mask (T,) of speech among the frames already selected. A steady sound, however loud, has none."""
    if settings.method == "causal":
        return recording.speech & run_stages([causal_stage(settings)], recording.frames[:, energy_column])
    speech = np.zeros(len(recording.frames), bool)
    energy = recording.frames[recording.speech, energy_column]
    if len(energy) < _FEWEST_FRAMES or _dynamic_range(energy) < settings.min_range * _NATS_PER_DECIBEL:
        return speech
    values, column = (recording.speech_frames, energy_column) if settings.method == "features" else (energy[:, None], 0)
    mean, deviation = mean_and_deviation(values)
    values = (values - mean) / deviation
    mixture = fit_levels(values, column, settings.gaussians, settings.iterations)
    if settings.alpha is None:
        speech[recording.speech] = _above_quietest(values, column, mixture)
    else:
        speech[recording.speech] = values[:, column] > loud_threshold(mixture, column, settings.alpha)
    return speech


def fit_levels(
    values: Array, column: int, gaussians: int, iterations: int, floor: float = 1e-3, ceiling: float = 1.5
) -> Gmm:
    """EM on standardised values (T, D), from means spread over [-2, 2] in the energy column.

    Variances stay between `floor` and `ceiling` times the data's.
    """
    means = np.zeros((gaussians, values.shape[1]))
    means[:, column] = np.linspace(-2, 2, gaussians)
    mixture = Gmm(np.full(gaussians, 1 / gaussians), means, np.ones_like(means))
    variance = np.maximum(values.var(axis=0), 1e-8)
    for _ in range(iterations):
        statistics = Gaussians.exact(mixture).statistics([values])
        mixture = maximise(mixture, statistics, floor * variance, ceiling * variance)
    return mixture


def loud_threshold(mixture: Gmm, column: int, alpha: float) -> float:
    """The loudest Gaussian's mean less `alpha` of its deviations."""
    loudest = mixture.means[:, column].argmax()
    return float(mixture.means[loudest, column] - alpha * np.sqrt(mixture.variances[loudest, column]))


def _dynamic_range(energy: Array) -> float:
    ordered, margin = np.sort(energy), min(len(energy) // 50, 20)  # a click or a dropout does not count
    return float(ordered[-1 - margin] - ordered[margin])


def _above_quietest(values: Array, column: int, mixture: Gmm) -> Array:
    quietest = mixture.means[:, column].argmin()
    # A broad loud Gaussian also wins in the far lower tail, which is no speech.
    return (Gaussians.exact(mixture).best(values) != quietest) & (values[:, column] > mixture.means[quietest, column])


def causal_stage(settings: Detection) -> Stage:
    """Log energies (T,) -> speech (T,): frames well above the quietest of the last `settings.memory`."""
    margin = settings.min_range * _NATS_PER_DECIBEL
    return Stage(partial(_above_recent_floor, memory=settings.memory, margin=margin), settings.memory, 0)


def _above_recent_floor(energy: Array, wanted: slice, memory: int, margin: float) -> Array:
    recent = energy[neighbours(np.arange(wanted.start - memory, wanted.stop), 0, len(energy))]
    return energy[wanted] > sliding_window_view(recent, memory + 1).min(axis=1) + margin
