"""State output probabilities: log of Eq. 7's [prod_k p(x[t+k] | state)]^(1 / (2K + 1)).

Co-located frames are the real neighbours, selected or not; the edge frame repeats only at a recording's ends.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from tradewind.arrays import Array, blocks, neighbours
from tradewind.gmm.density import coefficients_of, moments_of
from tradewind.gmm.kernels import pair_products
from tradewind.gmm.model import Gmm
from tradewind.jit import exp_negative, kernel, larger

_BLOCK = 256


class Anchors(NamedTuple):
    """T anchor frames, as rows of a table of moments that also holds their neighbours."""

    moments: Array  # (rows, 2D + 1)
    rows: Array  # (2K + 1, T) int32: the row of each anchor's neighbour at each offset


class Outputs:
    """A (2K + 1, L, M) grid of Gaussians, ready for products about `centre`."""

    def __init__(self, mixtures: Gmm, centre: Array, dtype: DTypeLike = np.float32) -> None:
        self.centre, self.dtype = centre, np.dtype(dtype)
        self.offsets, self.states, self.gaussians = mixtures.weights.shape
        # Row m L + j is Gaussian m of state j, so the kernel's inner loop runs along states.
        coefficients = coefficients_of(mixtures, centre).swapaxes(1, 2)
        self.coefficients = np.ascontiguousarray(coefficients, dtype).reshape(self.offsets, -1, 2 * len(centre) + 1)

    @property
    def nbytes(self) -> int:
        return self.coefficients.nbytes

    @cached_property
    def _group(self) -> tuple[int, ...]:
        """A tuple's length is part of its type, so passing this unrolls the kernel's loop over Gaussians."""
        return (0,) * self.gaussians

    def anchors(self, frames: Array, times: Array) -> Anchors:
        """The frames (n, D) at these rising times (T,), with their neighbours."""
        context = self.offsets // 2
        first, stop = max(0, times[0] - context), min(len(frames), times[-1] + context + 1)
        rows = neighbours(times - first + np.arange(-context, context + 1)[:, None], 0, stop - first)
        return Anchors(moments_of(frames[first:stop], self.centre, self.dtype), rows.astype(np.int32))

    def of_all_states(self, anchors: Anchors) -> Array:
        """The log output of every state at every anchor: (T, L)."""
        length = anchors.rows.shape[1]
        outputs = np.zeros((length, self.states), self.dtype)
        buffer = np.empty((min(length, _BLOCK), self.coefficients.shape[1]), self.dtype)
        for block in blocks(length, _BLOCK):
            peaks = outputs[block]
            # A mixture is exp(peak) times a sum in [1, M]. Multiplying those sums leaves one logarithm per state.
            sums = np.ones_like(peaks)
            for offset, (rows, coefficients) in enumerate(zip(anchors.rows[:, block], self.coefficients, strict=True)):
                densities = np.matmul(anchors.moments[rows], coefficients.T, out=buffer[: len(rows)])
                _fold_mixtures(densities, self._group, peaks, sums)
                if offset % 15 == 14 or offset == self.offsets - 1:  # 256^15 still fits in float32
                    peaks += np.log(sums)
                    sums.fill(1)
        outputs /= self.offsets
        return outputs

    def along(self, anchors: Anchors, states: Array) -> Iterator[tuple[Array, Array, Array, Array]]:
        """For each offset, given each anchor's state (T,): rows, Gaussians and posteriors (M T,), and log p (T,)."""
        gaussians = (np.arange(self.gaussians)[:, None] * self.states + states).astype(np.int32).ravel()
        for neighbour_rows, coefficients in zip(anchors.rows, self.coefficients, strict=True):
            rows = np.tile(neighbour_rows, self.gaussians)
            densities = np.empty((self.gaussians, len(states)), self.dtype)
            pair_products(anchors.moments, rows, gaussians, coefficients, densities.ravel())
            peaks = densities.max(axis=0)
            shares = np.exp(densities - peaks)
            sums = shares.sum(axis=0)
            yield rows, gaussians, (shares / sums).ravel(), peaks + np.log(sums)

    def of_states(self, anchors: Anchors, states: Array) -> Array:
        """The log output (T,) of the given state at each anchor."""
        return np.array([log_output for *_, log_output in self.along(anchors, states)], np.float64).mean(axis=0)


@kernel
def _fold_mixtures(densities: Array, group: tuple[int, ...], peaks: Array, sums: Array) -> None:
    states = peaks.shape[1]
    for frame in range(len(peaks)):
        for state in range(states):
            peak = densities[frame, state]
            for gaussian in range(1, len(group)):
                peak = larger(peak, densities[frame, np.uint64(gaussian * states + state)])
            total = exp_negative(densities[frame, state] - peak)
            for gaussian in range(1, len(group)):
                total += exp_negative(densities[frame, np.uint64(gaussian * states + state)] - peak)
            peaks[frame, state] += peak
            sums[frame, state] *= total
