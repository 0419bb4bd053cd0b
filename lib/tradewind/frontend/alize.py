"""Front-end rules that only ALIZE has. Runs are (n, 2) arrays of start and exclusive stop."""

import numpy as np

from tradewind.arrays import Array
from tradewind.frontend.labels import mask_of, runs_of
from tradewind.frontend.normalise import mean_and_deviation
from tradewind.gmm.model import Gmm


def disjoint_runs(runs: Array, removed: Array) -> Array:
    """The runs in order of time, less the frames of `removed` and of each other. Runs that only touch stay apart."""
    free = ~mask_of(removed, int(runs.max(initial=0)))
    pieces = [np.empty((0, 2), np.int64)]
    for start, stop in sorted(runs.tolist()):
        pieces.append(start + runs_of(free[start:stop]))
        free[start:stop] = False
    return np.concatenate(pieces)


def group_runs(runs: Array, window: int, least_share: float) -> Array:
    """Join each run to later ones that end within `window` of its start; drop a group that fills too little of it."""
    kept, first = [], 0
    while first < len(runs):
        last = max(int(np.searchsorted(runs[:, 1], runs[first, 0] + window, side="right")), first + 1)
        if np.diff(runs[first:last]).sum() / window >= least_share:
            kept.append((runs[first, 0], runs[last - 1, 1]))
        first = last
    return np.array(kept, np.int64).reshape(-1, 2)


def weight_threshold(energy: Array, levels: Gmm, alpha: float) -> float:
    """The energy above which lies the loudest Gaussian's share of the frames (T,).

    Of three Gaussians, `alpha` of the middle one's share is added if it merges better upward than downward.
    """
    order = np.argsort(levels.means[:, 0])
    share = levels.weights[order[-1]]
    if len(order) == 3 and _merging_loss(levels, order[1:]) < _merging_loss(levels, order[:2]):
        share += alpha * levels.weights[order[1]]
    below = len(energy) - round(float(np.clip(share, 0, 1)) * len(energy))
    return float(np.sort(energy)[below - 1]) if below else -np.inf


def _merging_loss(levels: Gmm, pair: Array) -> float:
    weights, means, variances = levels.weights[pair], levels.means[pair, 0], levels.variances[pair, 0]
    merged = np.average(variances + (means - np.average(means, weights=weights)) ** 2, weights=weights)
    return float(weights @ np.log(merged / variances))


def running_normalised(frames: Array, memory: int, ahead: int) -> Array:
    """(x - m) / sqrt(v), where m and v follow x and x^2 (uncentred) with a forgetting factor of 1 - 1 / memory.

    They start as the mean and variance of the first `ahead` frames (T, D), or as 0 and 1 if that is none.
    """
    from scipy.signal import lfilter

    keep, frames = 1 - 1 / memory, frames.astype(np.float64)
    mean, deviation = (
        mean_and_deviation(frames[:ahead]) if ahead else (np.zeros_like(frames[0]), np.ones_like(frames[0]))
    )

    def followed(values: Array, start: Array) -> Array:
        return lfilter([1 - keep], [1, -keep], values, axis=0, zi=keep * start[None])[0]

    return (frames - followed(frames, mean)) / np.sqrt(np.maximum(followed(frames**2, deviation**2), 1e-16))
