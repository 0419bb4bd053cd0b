"""Covariances of vectors within and between speakers, kept invertible however scarce the data."""

from dataclasses import dataclass

import numpy as np

from tradewind.arrays import Array
from tradewind.errors import InputError, count

_FLOOR = 1e-10  # of the largest eigenvalue: far below real data, far above rounding


@dataclass(frozen=True)
class SpeakerSums:
    """All that Gaussian models need of N vectors from S speakers. Sums are taken about `mean`."""

    mean: Array  # (D,)
    counts: Array  # (S,)
    sums: Array  # (S, D)
    scatter: Array  # (D, D)

    @classmethod
    def of(cls, vectors: Array, speakers: Array) -> "SpeakerSums":
        """From vectors (N, D) and their speakers' numbers (N,). Refuses data that show no speaker's variation."""
        mean = vectors.mean(axis=0, dtype=np.float64)
        order = np.argsort(speakers, kind="stable")
        centred = vectors[order] - mean
        _, starts, counts = np.unique(speakers[order], return_index=True, return_counts=True)
        sums = cls(mean, counts, np.add.reduceat(centred, starts), centred.T @ centred)
        if len(counts) < 2 or np.trace(sums.within_scatter) <= _FLOOR * np.trace(sums.scatter):
            raise InputError(
                f"{count(len(vectors), 'vector')} of {count(len(counts), 'speaker')} in "
                f"{count(len(mean), 'dimension')} cannot tell speakers from sessions; list at least two speakers, "
                "and two or more different recordings of some"
            )
        return sums

    @property
    def vectors(self) -> int:
        return int(self.counts.sum())

    @property
    def within_freedom(self) -> int:
        return self.vectors - len(self.counts)

    @property
    def between_scatter(self) -> Array:
        return (self.sums.T / self.counts) @ self.sums

    @property
    def within_scatter(self) -> Array:
        return self.scatter - self.between_scatter


@dataclass(frozen=True)
class Covariances:
    """The ALIZE paper's mu, W and B. Both are divided by the number of vectors, so unshrunk they sum to the total."""

    mean: Array  # (D,)
    within: Array  # (D, D)
    between: Array  # (D, D)

    @classmethod
    def of(cls, vectors: Array, speakers: Array, shrinkage: float | None = 0) -> "Covariances":
        return cls.of_sums(SpeakerSums.of(vectors, speakers), shrinkage)

    @classmethod
    def of_sums(cls, sums: SpeakerSums, shrinkage: float | None = 0) -> "Covariances":
        within = shrunk(sums.within_scatter / sums.vectors, sums.within_freedom, shrinkage)
        return cls(sums.mean, within, shrunk(sums.between_scatter / sums.vectors, len(sums.counts) - 1, shrinkage))


def total_covariance(vectors: Array, shrinkage: float | None = 0) -> Array:
    """The covariance (D, D) of vectors (N, D)."""
    if (vectors == vectors[0]).all():
        raise InputError(f"{count(len(vectors), 'vector')}, all alike, have no covariance; list different recordings")
    centred = vectors - vectors.mean(axis=0, dtype=np.float64)
    return shrunk(centred.T @ centred / len(vectors), len(vectors) - 1, shrinkage)


def shrunk(covariance: Array, freedom: int, shrinkage: float | None) -> Array:
    """A covariance with so many degrees of freedom, moved towards the sphere of equal trace."""
    dimension = len(covariance)
    share = shrinkage_share(dimension, freedom, shrinkage)
    return (1 - share) * covariance + share * np.trace(covariance) / dimension * np.eye(dimension)


def shrinkage_share(dimension: int, freedom: int, shrinkage: float | None) -> float:
    """The share asked for, or else that of a prior worth one observation for each dimension."""
    return dimension / (dimension + freedom) if shrinkage is None else shrinkage


def spectrum(covariance: Array) -> tuple[Array, Array]:
    """Eigenvalues (D,), falling and none negative, and the eigenvectors as columns (D, D)."""
    values, axes = np.linalg.eigh((covariance + covariance.T) / 2)
    return np.maximum(values[::-1], 0), axes[:, ::-1]


def whitening(covariance: Array) -> Array:
    """M (D, D) with M C M' = I, the widest axis first. Eigenvalues are floored, so a singular C is no failure."""
    values, axes = spectrum(covariance)
    return (axes / np.sqrt(np.maximum(values, _FLOOR * values[0]))).T


def diagonalising(between: Array, within: Array) -> tuple[Array, Array]:
    """Falling ratios (D,) and the matrix M (D, D) with M W M' = I and M B M' = diag(ratios)."""
    white = whitening(within)
    ratios, axes = spectrum(white @ between @ white.T)
    return ratios, axes.T @ white


def factor(covariance: Array, rank: int) -> Array:
    """The L (D, rank) whose L L' is nearest to the covariance."""
    values, axes = spectrum(covariance)
    return axes[:, :rank] * np.sqrt(values[:rank])
