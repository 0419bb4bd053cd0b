"""A recording's statistics as factor analysis takes them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from tradewind.arrays import Additive, Array
from tradewind.gmm.model import Gmm


@dataclass(frozen=True)
class Centred(Additive):
    """N and (F - N m) / sigma, for the world's means m and deviations sigma. A leading axis holds several recordings.

    Centring keeps them accurate in float32, and whitening takes the variances out of every later formula.
    """

    counts: Array  # (..., C)
    first: Array  # (..., C, D)

    @classmethod
    def of(cls, world: Gmm, counts: Array, first: Array) -> "Centred":
        """From uncentred sums (..., C) and (..., C, D)."""
        return cls(counts, (first - counts[..., None] * world.means) / np.sqrt(world.variances))

    @classmethod
    def stack(cls, items: Sequence["Centred"]) -> "Centred":
        return cls(np.stack([item.counts for item in items]), np.stack([item.first for item in items]))

    def row(self, index: int | slice) -> "Centred":
        return Centred(self.counts[index], self.first[index])

    def astype(self, dtype: DTypeLike) -> "Centred":
        return Centred(self.counts.astype(dtype, copy=False), self.first.astype(dtype, copy=False))

    def pooled(self) -> "Centred":
        """Several recordings as one: (B, ...) -> (1, ...)."""
        return Centred(self.counts.sum(axis=0, keepdims=True), self.first.sum(axis=0, keepdims=True))

    def less(self, shifts: Array) -> "Centred":
        """About means that have moved by whitened shifts (..., C, D)."""
        moved = self.counts[..., None] * shifts
        return Centred(self.counts, np.subtract(self.first, moved, out=moved))


def precision_of(exact: bool) -> np.dtype:
    return np.dtype(np.float64 if exact else np.float32)
