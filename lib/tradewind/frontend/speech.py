"""Which frames are speech, judged by their energy."""

import numpy as np

from tradewind.arrays import Array
from tradewind.frontend.causal import causal_stage
from tradewind.frontend.normalise import mean_and_deviation
from tradewind.frontend.settings import Detection
from tradewind.frontend.stream import run_stages
from tradewind.gmm.density import Gaussians, coefficients_of, moments_of
from tradewind.gmm.estimate import maximise
from tradewind.gmm.model import Gmm, Statistics
from tradewind.recording import Recording

_FEWEST_FRAMES = 10


def detect_speech(recording: Recording, energy_column: int, settings: Detection) -> Array:
    """The mask (T,) of speech among the frames already selected. A steady sound, however loud, has none."""
    if settings.method == "causal":
        return recording.speech & run_stages([causal_stage(settings, energy_column)], recording.frames)
    speech = np.zeros(len(recording.frames), bool)
    energy = recording.frames[recording.speech, energy_column]
    if len(energy) < _FEWEST_FRAMES or _dynamic_range(energy) < settings.min_range_nats:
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
    origin = np.zeros(values.shape[1])
    moments = moments_of(values, origin, np.float64)
    for _ in range(iterations):  # so few Gaussians need no beam, and the frames' moments are made once
        posteriors = coefficients_of(mixture, origin) @ moments.T
        posteriors = np.exp(posteriors - posteriors.max(axis=0))
        statistics = Statistics.from_totals(posteriors / posteriors.sum(axis=0) @ moments, origin)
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
