"""The subspace of within-speaker variation, found from dot products alone: supervectors are too wide for more."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tradewind.arrays import Array, keyed_random
from tradewind.errors import InputError


@dataclass(frozen=True)
class Nuisance:
    kind: ClassVar[str] = "nap"

    directions: Array  # (R, W) orthonormal
    singular_values: Array  # (R,) descending


def nuisance_coefficients(gram: Array, sizes: Sequence[int], rank: int) -> tuple[Array, Array]:
    """The leading singular vectors of each vector less the mean of its speaker's others, and their singular values.

    `gram` (N, N) holds the dot products of speakers' vectors, `sizes` at a time, and is overwritten. The singular
    vectors are returned as coefficients (R, N) of those vectors; R is below `rank` if the data spans no more.
    """
    from scipy.sparse.linalg import eigsh

    rounding = 10 * np.finfo(gram.dtype).eps * np.trace(gram)
    _subtract_others(gram, sizes)
    _subtract_others(gram.T, sizes)
    if np.trace(gram) <= rounding:
        raise InputError("each speaker's vectors are all alike, so there is no within-speaker variation to find")
    if len(gram) < 10 * rank + 100:
        values, vectors = np.linalg.eigh(gram)
    else:
        values, vectors = eigsh(gram, rank, v0=keyed_random(0, "nap").normal(size=len(gram)).astype(gram.dtype))
    order = np.argsort(-values)[: min(rank, len(gram) - len(sizes))]
    order = order[values[order] > min(rounding, values.max() / 2)]
    singular_values = np.sqrt(values[order])
    coefficients = vectors[:, order] / singular_values
    _subtract_others(coefficients, sizes)
    return coefficients.T, singular_values


def _subtract_others(rows: Array, sizes: Sequence[int]) -> None:
    for speaker in np.split(rows, np.cumsum(sizes)[:-1]):
        speaker -= speaker.mean(axis=0)
        speaker *= len(speaker) / (len(speaker) - 1)
