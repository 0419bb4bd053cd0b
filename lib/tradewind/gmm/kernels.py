"""The irregular loops around the Gaussian product. Sparse data is parallel arrays of frames and components."""

from typing import NamedTuple

import numpy as np

from tradewind.arrays import Array
from tradewind.jit import exp_negative, kernel, larger

_LANES = 64


class Posteriors(NamedTuple):
    """P (frame, component) pairs, in order of frame."""

    frames: Array  # (P,)
    components: Array  # (P,)
    shares: Array  # (P,) summing to one over each frame
    log_likelihoods: Array  # (T,) float64


def prune(densities: Array, beam: float) -> Posteriors:
    """Posteriors of the components within `beam` nats of each frame's best, from log densities (T, C)."""
    frames, components = np.empty((2, densities.size + 1), np.int32)
    shares, log_likelihoods = np.empty(densities.size, densities.dtype), np.empty(len(densities))
    peaks = np.empty(min(_LANES, densities.shape[1]), densities.dtype)
    kept = _prune(densities, densities.dtype.type(beam), peaks, frames, components, shares, log_likelihoods)
    return Posteriors(frames[:kept], components[:kept], shares[:kept], log_likelihoods)


@kernel
def _prune(
    densities: Array, beam: float, peaks: Array, frames: Array, components: Array, shares: Array, likelihoods: Array
) -> int:
    width, lanes, kept = densities.shape[1], len(peaks), 0
    for frame in range(len(densities)):
        row = densities[frame]
        # Lane l holds components l, l + lanes, ...; vector code finds its peak, and most lanes need no second look.
        for lane in range(lanes):
            peaks[lane] = row[lane]
        for start in range(lanes, width, lanes):
            for lane in range(min(lanes, width - start)):
                peaks[lane] = larger(peaks[lane], row[np.uint64(start + lane)])
        best = peaks[0]
        for lane in range(lanes):
            best = larger(best, peaks[lane])
        least, first = best - beam, kept
        for lane in range(lanes):
            if peaks[lane] >= least:
                for component in range(lane, width, lanes):
                    components[np.uint64(kept)] = component
                    kept += row[np.uint64(component)] >= least  # branch-free: the outcome is unpredictable
        total = 0.0
        for pair in range(np.uint64(first), np.uint64(kept)):
            frames[pair] = frame
            shares[pair] = exp_negative(row[np.uint64(components[pair])] - best)
            total += shares[pair]
        for pair in range(np.uint64(first), np.uint64(kept)):
            shares[pair] /= total
        likelihoods[frame] = best + np.log(total)
    return kept


@kernel
def to_posteriors(densities: Array) -> Array:
    """Overwrite log densities (T, C) with all their posteriors, and return the log-likelihoods (T,)."""
    likelihoods = np.empty(len(densities))
    for frame in range(len(densities)):
        row = densities[frame]
        best, total = row[0], 0.0
        for component in range(len(row)):
            best = larger(best, row[component])
        for component in range(len(row)):
            row[component] = exp_negative(row[component] - best)
            total += row[component]
        for component in range(len(row)):
            row[component] /= total
        likelihoods[frame] = best + np.log(total)
    return likelihoods


@kernel
def accumulate(moments: Array, frames: Array, components: Array, shares: Array, totals: Array) -> None:
    """totals[component] += share * moments[frame] for each pair, over the leading columns that `totals` has."""
    for pair in range(len(frames)):
        frame, component, share = np.uint64(frames[pair]), np.uint64(components[pair]), np.float64(shares[pair])
        for column in range(totals.shape[1]):
            totals[component, column] += share * moments[frame, column]


@kernel
def pair_products(moments: Array, frames: Array, components: Array, coefficients: Array, products: Array) -> None:
    """The Gaussian product for listed pairs only, over the leading columns that `coefficients` has."""
    for pair in range(len(frames)):
        frame, component = np.uint64(frames[pair]), np.uint64(components[pair])
        total = products.dtype.type(0)
        for column in range(coefficients.shape[1]):
            total += moments[frame, column] * coefficients[component, column]
        products[pair] = total
