"""Viterbi recursions (Eqs. 6-7 and 15) on log outputs (T, L). Start states are equally likely."""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from tradewind.arrays import Array
from tradewind.jit import kernel, larger


class Trellis(NamedTuple):
    """log phi_t(j) = totals[t] + vectors[t, j]. Each vector peaks at 0, so float32 holds at any length."""

    vectors: Array  # (T, L)
    totals: Array  # (T,) float64: the best path's log-likelihood up to each frame


class Viterbi:
    """The recursions for one matrix of positive transition probabilities (L, L)."""

    def __init__(self, transitions: Array, dtype: DTypeLike = np.float32) -> None:
        self._log = np.log(transitions).astype(dtype)
        self._arriving = np.ascontiguousarray(self._log.T)
        # The best state reaches every other at no worse than the least transition, so a state further below it
        # than that is nobody's predecessor.
        self._depth = self._log.min()
        self._tolerance = self._log.dtype.type(1e-3 if self._log.dtype == np.float32 else 1e-10)

    def forward(self, outputs: Array, before: Array | None = None) -> Trellis:
        """The trellis of a path that starts here, or that goes on from the vector of the frame `before`."""
        trellis = Trellis(np.empty_like(outputs), np.empty(len(outputs)))
        previous = np.empty(0, outputs.dtype) if before is None else before
        _forward(outputs, self._log, self._depth, previous, *trellis)
        return trellis

    def best_path(self, outputs: Array) -> Array:
        """The optimal state sequence (T,)."""
        path = np.empty(len(outputs), np.int32)
        _trace_back(self.forward(outputs).vectors, self._arriving, path)
        return path

    def windows(self, outputs: Array, trellis: Trellis, starts: Array, window: int) -> Array:
        """Eq. 15 for each window (W,), as if the recursion were run on that window alone.

        A fresh recursion soon forgets its start and equals the long pass up to a constant. From that frame on its
        gain is the long pass's, so a window costs a few steps rather than `window`.
        """
        likelihoods = np.empty(len(starts))
        _windows(outputs, self._log, self._depth, *trellis, starts, window, self._tolerance, likelihoods)
        return likelihoods


@kernel
def _arrive(previous: Array, transitions: Array, depth: float, alive: Array, vector: Array) -> None:
    """vector[j] = max_i previous[i] + transitions[i, j]."""
    count = 0
    for state in range(len(previous)):
        alive[np.uint64(count)] = state
        count += previous[state] >= depth
    alive[count] = alive[count + 1] = alive[count + 2] = alive[0]
    for state in range(len(vector)):
        vector[state] = depth
    for group in range(0, count, 4):  # four predecessors per load and store of the vector
        a, b, c, d = alive[group], alive[group + 1], alive[group + 2], alive[group + 3]
        from_a, from_b, from_c, from_d = previous[a], previous[b], previous[c], previous[d]
        for state in range(len(vector)):
            first = larger(from_a + transitions[a, state], from_b + transitions[b, state])
            second = larger(from_c + transitions[c, state], from_d + transitions[d, state])
            vector[state] = larger(vector[state], larger(first, second))


@kernel
def _emit(vector: Array, outputs: Array) -> float:
    """Add a frame's outputs, then take out and return the peak."""
    peak = vector[0] + outputs[0]
    for state in range(len(vector)):
        vector[state] += outputs[state]
        peak = larger(peak, vector[state])
    for state in range(len(vector)):
        vector[state] = -larger(peak - vector[state], 0)
    return peak


@kernel
def _forward(outputs: Array, transitions: Array, depth: float, before: Array, vectors: Array, totals: Array) -> None:
    alive, total = np.empty(len(transitions) + 3, np.uint32), 0.0
    for frame in range(len(outputs)):
        if frame == 0 and len(before) == 0:
            vectors[0].fill(0)
        else:
            _arrive(vectors[frame - 1] if frame else before, transitions, depth, alive, vectors[frame])
        total += _emit(vectors[frame], outputs[frame])
        totals[frame] = total


@kernel
def _trace_back(vectors: Array, arriving: Array, path: Array) -> None:
    for frame in range(len(path) - 1, -1, -1):
        best, last = -np.inf, frame == len(path) - 1
        for state in range(len(arriving)):
            score = vectors[frame, state] + (0 if last else arriving[path[frame + 1], state])
            if score > best:
                best, path[frame] = score, state


@kernel
def _agree(vector: Array, reference: Array, depth: float, tolerance: float) -> bool:
    """Whether two vectors are equal in every state that can still be a predecessor."""
    gap = vector.dtype.type(0)
    for state in range(len(vector)):
        gap = larger(gap, abs(larger(vector[state], depth) - larger(reference[state], depth)))
    return gap <= tolerance


@kernel
def _windows(
    outputs: Array,
    transitions: Array,
    depth: float,
    vectors: Array,
    totals: Array,
    starts: Array,
    window: int,
    tolerance: float,
    likelihoods: Array,
) -> None:
    alive = np.empty(len(transitions) + 3, np.uint32)
    vector, previous = np.empty_like(transitions[0]), np.empty_like(transitions[0])
    for index in range(len(starts)):
        frame, last = starts[index], starts[index] + window - 1
        vector.fill(0)
        total = np.float64(_emit(vector, outputs[frame]))
        while frame < last and not _agree(vector, vectors[frame], depth, tolerance):
            frame += 1
            previous, vector = vector, previous
            _arrive(previous, transitions, depth, alive, vector)
            total += _emit(vector, outputs[frame])
        likelihoods[index] = total + totals[last] - totals[frame]
