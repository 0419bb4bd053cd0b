"""Rules for mixtures that only ALIZE has: model normalisation, and what stands in for components off the shortlist."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tradewind.arrays import Array, blocks
from tradewind.gmm.density import coefficients_of
from tradewind.gmm.kernels import pair_products
from tradewind.gmm.model import Gmm
from tradewind.gmm.scoring import GmmScorer, Shortlist, shortlist_ratios
from tradewind.gmm.settings import Shortlisting

_SPAN = 256  # frames whose densities are held at once


def standardised(gmm: Gmm, means_only: bool = False) -> Gmm:
    """The mixture moved and scaled so that, as a whole, it has mean 0 and variance 1."""
    means = gmm.means - gmm.centre
    variance = gmm.weights @ (gmm.variances + means**2)
    return Gmm(gmm.weights, means / np.sqrt(variance), gmm.variances if means_only else gmm.variances / variance)


class Prepared(NamedTuple):
    coefficients: Array
    weights: Array  # (C,)

    @property
    def nbytes(self) -> int:
        return self.coefficients.nbytes + self.weights.nbytes


class TopRatios:
    """Per-frame log-likelihood ratios on the world's `top` components S, chosen anew every `hold` frames.

    With `complete`, the world's terms outside S stand in for the speaker's, scaled by the ratio of their weights
    outside S. Otherwise the speaker's terms are divided by their weight. No log-likelihood exceeds `ceiling`.
    """

    def __init__(self, world: Gmm, top: int, complete: bool, hold: int = 1, ceiling: float = np.inf) -> None:
        self._scorer = GmmScorer(world, Shortlisting(exact=True, top=top))
        self._world = Prepared(coefficients_of(world, world.centre), world.weights)
        self._complete, self._hold, self._ceiling = complete, hold, ceiling

    def prepare(self, speaker: Gmm) -> Prepared:
        return Prepared(self._scorer.prepare(speaker), speaker.weights)

    def __call__(self, frames: Array, speakers: Sequence[Prepared]) -> Array:
        """The ratio of each speaker at each frame (T, D): (S, T)."""
        ratios = np.empty((len(speakers), len(frames)))
        for stretches in blocks(-(-len(frames) // self._hold), max(_SPAN // self._hold, 1)):
            span = slice(stretches.start * self._hold, stretches.stop * self._hold)
            shortlist, world_likelihoods = self._shortlist(frames[span])
            outside = np.maximum(1 - _weight_on(shortlist, self._world), 1e-300)
            for row, speaker in zip(ratios, speakers, strict=True):
                weight = _weight_on(shortlist, speaker)
                if self._complete:
                    rest = shortlist.remainder * np.maximum(1 - weight, 1e-300) / outside
                    row[span] = shortlist_ratios(shortlist, speaker.coefficients, rest)
                else:
                    row[span] = shortlist_ratios(shortlist, speaker.coefficients, 0 * outside) - np.log(weight)
            headroom = self._ceiling - world_likelihoods
            ratios[:, span] = np.minimum(ratios[:, span], headroom) - np.minimum(headroom, 0)
        return ratios

    def _shortlist(self, frames: Array) -> tuple[Shortlist, Array]:
        """The shortlist, and the world's log-likelihood (T,) over all its components."""
        shortlist = self._scorer.shortlist(frames)
        likelihoods = (self._densities(shortlist) - shortlist.log_shares)[shortlist.bounds[:-1]]
        if self._hold > 1:
            chosen_at = np.arange(len(frames)) // self._hold * self._hold
            shortlist = shortlist._replace(components=shortlist.components.reshape(len(frames), -1)[chosen_at].ravel())
            log_shares = self._densities(shortlist) - likelihoods[shortlist.frames]
            remainder = np.maximum(1 - np.add.reduceat(np.exp(log_shares), shortlist.bounds[:-1]), 0)
            shortlist = shortlist._replace(log_shares=log_shares, remainder=remainder)
        return shortlist, likelihoods

    def _densities(self, shortlist: Shortlist) -> Array:
        densities = np.empty_like(shortlist.log_shares)
        pair_products(shortlist.moments, shortlist.frames, shortlist.components, self._world.coefficients, densities)
        return densities


def _weight_on(shortlist: Shortlist, mixture: Prepared) -> Array:
    return np.add.reduceat(mixture.weights[shortlist.components], shortlist.bounds[:-1])
