"""Fixed-length vectors whose dot product is a kernel between recordings."""

from collections.abc import Iterable
from itertools import combinations_with_replacement

import numpy as np

from tradewind.arrays import Array, blocks, keyed_random
from tradewind.errors import InputError
from tradewind.gmm.model import Gmm

_SAMPLE = 20_000  # frames drawn from the world to scale the monomials
_MOST_MONOMIALS = 2_000_000


def mean_supervector(speaker: Gmm, world: Gmm) -> Array:
    """sqrt(w) m / sigma, (C D,): squared distances between these bound the KL divergence (Campbell et al., 2006)."""
    return (speaker.means * np.sqrt(world.weights[:, None] / world.variances)).ravel()


def weight_supervector(speaker: Gmm, world: Gmm) -> Array:
    """The speaker's weights over the root of the world's: (C,)."""
    return speaker.weights / np.sqrt(np.maximum(world.weights, 1e-300))


def without_nuisance(vectors: Array, directions: Array) -> Array:
    """(I - S S') x for vectors (..., W) and orthonormal directions (R, W) (Larcher et al., Eq. 3)."""
    return vectors - vectors @ directions.T @ directions


class Glds:
    """The generalised linear discriminant sequence kernel (Campbell, 2002), with a diagonal correlation matrix.

    A recording is the mean of its frames' monomials. The world stands for the background: each monomial is centred
    and scaled by its mean and root mean square over a fixed sample drawn from it.
    """

    def __init__(self, world: Gmm, degree: int) -> None:
        if (world.dimension + 1) ** degree > 6 * _MOST_MONOMIALS:
            raise InputError(f"{world.dimension} columns have too many monomials of degree {degree}; lower the degree")
        # Column 0 is the constant, so products of exactly `degree` columns cover the lower degrees too.
        columns = range(world.dimension + 1)
        self._prefixes = np.array(list(combinations_with_replacement(columns, degree - 1)), np.intp)
        last = self._prefixes.max(axis=1, initial=0)
        self._distinct = np.flatnonzero(np.arange(len(columns)) >= last[:, None])[1:]
        random = keyed_random(0, "glds")
        drawn = random.choice(world.components, _SAMPLE, p=world.weights / world.weights.sum())
        sample = random.normal(world.means[drawn], np.sqrt(world.variances[drawn]))
        self._centre, self._deviation = sample.mean(axis=0), sample.std(axis=0)
        sample = (sample - self._centre) / self._deviation
        self._mean, self._scale = self._sums(sample) / _SAMPLE, np.sqrt(self._sums(sample**2) / _SAMPLE)

    def __call__(self, recordings: Iterable[Array]) -> Array:
        """The vector (W,) of all these frames (T, D) together."""
        sums, length = np.zeros_like(self._mean), 0
        for frames in recordings:
            sums += self._sums((frames - self._centre) / self._deviation)
            length += len(frames)
        return (sums / length - self._mean) / self._scale

    def _sums(self, frames: Array) -> Array:
        """Each distinct monomial summed over frames (T, D): all but its last factor, times that, is one product."""
        totals = np.zeros((len(self._prefixes), frames.shape[1] + 1))
        for block in blocks(len(frames), 512):
            columns = np.vstack((np.ones(block.stop - block.start), frames[block].T), dtype=np.float32)
            products = np.ones((len(self._prefixes), columns.shape[1]), np.float32)
            for factor in self._prefixes.T:
                products *= columns[factor]
            totals += products @ columns.T
        return totals.take(self._distinct)
