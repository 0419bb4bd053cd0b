"""Chains of transforms for vectors (ALIZE paper, section 3.2). Vectors are rows (N, D); speakers are numbers (N,)."""

from dataclasses import dataclass

import numpy as np

from tradewind.arrays import Array
from tradewind.backend.covariances import (
    Covariances,
    SpeakerSums,
    diagonalising,
    shrunk,
    total_covariance,
    whitening,
)
from tradewind.backend.settings import Transforming


@dataclass(frozen=True)
class Step:
    """x <- matrix (x - shift), then perhaps scaled to unit length."""

    shift: Array  # (D,)
    matrix: Array  # (R, D)
    unit_length: bool = False

    def apply(self, vectors: Array) -> Array:
        moved = (vectors - self.shift) @ self.matrix.T
        return unit_rows(moved) if self.unit_length else moved


@dataclass(frozen=True)
class Chain:
    """Steps in order. `domain_shift` is how far the mean of the data in use lies from that of the training data."""

    steps: tuple[Step, ...] = ()
    domain_shift: Array | None = None  # (D,)

    def apply(self, vectors: Array, in_domain: bool = True) -> Array:
        """Transformed vectors in float64. The training data, which are not in the domain, take no domain shift."""
        vectors = np.asarray(vectors, np.float64)
        if in_domain and self.domain_shift is not None:
            vectors = vectors - self.domain_shift
        for step in self.steps:
            vectors = step.apply(vectors)
        return vectors


def unit_rows(vectors: Array) -> Array:
    """Each row scaled to length 1; a row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("nd,nd->n", vectors, vectors))
    return vectors / np.where(lengths > 0, lengths, 1)[:, None]


def radial_step(vectors: Array, speakers: Array | None, shrinkage: float | None = 0) -> Step:
    """One iteration of Eq. 5, whose exponent should read -1/2: EFR, or with speakers, spherical nuisance."""
    if speakers is None:
        covariance = total_covariance(vectors, shrinkage)
    else:
        covariance = Covariances.of(vectors, speakers, shrinkage).within
    return Step(vectors.mean(axis=0), whitening(covariance), unit_length=True)


def lda_step(vectors: Array, speakers: Array, rank: int, shrinkage: float | None = 0) -> Step:
    """The leading eigenvectors of W^-1 B at unit length: at most one fewer than there are speakers."""
    covariances = Covariances.of(vectors, speakers, shrinkage)
    _, matrix = diagonalising(covariances.between, covariances.within)
    return Step(np.zeros(len(matrix)), unit_rows(matrix[: min(rank, len(np.unique(speakers)) - 1)]))


def wccn_step(vectors: Array, speakers: Array, shrinkage: float | None = 0) -> Step:
    """The upper triangle U of Eq. 7: U'U is the inverse of the mean of the speakers' own covariances."""
    sums = SpeakerSums.of(vectors, speakers)
    _, codes = np.unique(speakers, return_inverse=True)
    deviations = (vectors - sums.mean - (sums.sums / sums.counts[:, None])[codes]) / np.sqrt(sums.counts)[codes, None]
    white = whitening(shrunk(deviations.T @ deviations / len(sums.counts), sums.within_freedom, shrinkage))
    return Step(np.zeros(len(white)), np.linalg.cholesky(white.T @ white, upper=True))


def train_chain(vectors: Array, speakers: Array, settings: Transforming, in_domain: Array | None = None) -> Chain:
    """Each step is trained on what the ones before it give. `in_domain` (N', D) are unlabelled vectors to centre on."""
    vectors, steps = np.asarray(vectors, np.float64), []
    domain_shift = None if in_domain is None else in_domain.mean(axis=0, dtype=np.float64) - vectors.mean(axis=0)

    def add(step: Step) -> None:
        nonlocal vectors
        steps.append(step)
        vectors = step.apply(vectors)

    if settings.method == "none" and in_domain is not None:
        add(Step(vectors.mean(axis=0), np.eye(vectors.shape[1])))
    for _ in range(0 if settings.method == "none" else settings.iterations):
        if settings.method == "length":
            add(Step(vectors.mean(axis=0), np.eye(vectors.shape[1]), unit_length=True))
        else:
            add(radial_step(vectors, speakers if settings.method == "sphnorm" else None, settings.shrinkage))
    if settings.lda:
        add(lda_step(vectors, speakers, settings.lda, settings.shrinkage))
    if settings.wccn:
        add(wccn_step(vectors, speakers, settings.shrinkage))
    if settings.unit_length:
        add(Step(np.zeros(vectors.shape[1]), np.eye(vectors.shape[1]), unit_length=True))
    return Chain(tuple(steps), domain_shift)
