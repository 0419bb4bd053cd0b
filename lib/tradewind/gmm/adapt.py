"""Adapting a world to a speaker."""

import numpy as np

from tradewind.arrays import Array
from tradewind.gmm.model import Gmm, Statistics
from tradewind.gmm.settings import Adaptation

_VARIANCE_FLOOR = 0.01  # share of the world's variance


def map_adapt(world: Gmm, statistics: Statistics, settings: Adaptation) -> Gmm:
    """MAP for a GMM or a TC-HMM's grid of them (Meng and Juang, Eqs. 10-13), with alpha = n / (n + tau).

        mean      alpha E[x] + (1 - alpha) mean
        variance  alpha E[x^2] + (1 - alpha)(variance + mean^2) - new_mean^2, floored (Eq. 12 is misprinted)
        weight    alpha n / sum(n) + (1 - alpha) weight, renormalised

    Each is computed as a change to the world, so no data gives the world itself.
    """
    counts = statistics.counts[..., None]
    deviations = statistics.first - counts * world.means
    weights, means, variances = world.weights, world.means, world.variances
    if "means" in settings.adapt:
        means = means + deviations / (counts + settings.relevance)
    if "variances" in settings.adapt:
        total = counts + (settings.variance_relevance or settings.relevance)
        squares = statistics.second - (statistics.first + deviations) * world.means  # about the world's means
        variances = variances + (squares - counts * variances) / total - (deviations / total) ** 2
        variances = np.maximum(variances, _VARIANCE_FLOOR * world.variances)
    if "weights" in settings.adapt:
        weights = _map_weights(weights, statistics.counts, settings.weight_relevance or settings.relevance)
    return Gmm(weights, means, variances)


def _map_weights(weights: Array, counts: Array, relevance: float) -> Array:
    shares = counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-300)
    adapted = weights + counts / (counts + relevance) * (shares - weights)
    return adapted * (weights.sum(axis=-1, keepdims=True) / adapted.sum(axis=-1, keepdims=True))
