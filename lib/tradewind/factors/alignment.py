"""From frames to centred statistics. It stands apart because stored statistics need no numba."""

from collections.abc import Iterable

import numpy as np

from tradewind.arrays import Array
from tradewind.factors.statistics import Centred
from tradewind.gmm.density import Gaussians
from tradewind.gmm.model import Gmm


class Alignment:
    def __init__(self, world: Gmm, exact: bool = False) -> None:
        self.gaussians = Gaussians.of(world, exact)
        self._means, self._scales = world.means - self.gaussians.centre, 1 / np.sqrt(world.variances)

    def statistics(self, recordings: Iterable[Array]) -> Centred:
        """One row (1, ...) for all these frames (T, D)."""
        totals, _ = self.gaussians.totals(recordings, second=False)
        first = self._means * -totals[:, :1]
        first += totals[:, 1:]
        first *= self._scales
        return Centred(totals[None, :, 0], first[None]).astype(self.gaussians.dtype)
