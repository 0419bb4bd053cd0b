"""The total variability model and its i-vectors (Larcher et al., Eq. 4)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tradewind.arrays import Array
from tradewind.factors.settings import Extraction
from tradewind.factors.statistics import precision_of
from tradewind.factors.subspace import Posterior
from tradewind.gmm.model import Gmm


@dataclass(frozen=True)
class Extractor:
    """A recording's means are the world's plus sigma (offset + loadings w). The world alone aligns the frames."""

    kind: ClassVar[str] = "i-vector extractor"

    world: Gmm
    loadings: Array  # (C, D, R) T, whitened
    offset: Array  # (C, D) whitened; minimum divergence moves it

    @property
    def dimension(self) -> int:
        return self.world.dimension

    def posterior(self, settings: Extraction) -> Posterior:
        """Its `means` are the i-vectors."""
        loadings = self.loadings.astype(precision_of(settings.exact), copy=False)
        if settings.method == "exact":
            return Posterior(loadings, self.offset)
        return DiagonalPosterior(loadings, self.offset, self.world.weights, settings.method == "eigen")


class DiagonalPosterior(Posterior):
    """Means with no factorisation: each T_c'T_c is taken as diagonal in the eigenvectors Q of A = sum_c w_c T_c'T_c.

    With `per_component` it keeps its own diagonal there (the eigen-decomposition approximation). Otherwise it is
    replaced by A, as if a recording's counts were in proportion to the world's weights w.
    """

    def __init__(self, loadings: Array, offset: Array, weights: Array, per_component: bool) -> None:
        self._weights, self._per_component = weights.astype(loadings.dtype), per_component
        super().__init__(loadings, offset)

    def _tabulate(self) -> None:
        weighted = (self.loadings * np.sqrt(self._weights)[:, None, None]).reshape(-1, self.rank)
        eigenvalues, self.basis = np.linalg.eigh(weighted.T @ weighted)
        if self._per_component:
            self.diagonals = np.square(self.loadings @ self.basis).sum(axis=1)
        else:
            self.diagonals = np.tile(np.maximum(eigenvalues, 0), (len(self.loadings), 1))

    def solve(self, counts: Array, projections: Array) -> Array:
        return projections @ self.basis / (1 + counts.astype(projections.dtype) @ self.diagonals) @ self.basis.T
