"""Joint factor analysis (Larcher et al., Eqs. 1-3), and latent factor analysis as its case with no eigenvoices."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from tradewind.arrays import Additive, Array
from tradewind.factors.statistics import Centred, precision_of
from tradewind.factors.subspace import Posterior, shifts_of
from tradewind.gmm.model import Gmm


@dataclass(frozen=True)
class Jfa:
    """A recording's means are the world's plus sigma (V y + D z + U x): y and z are its speaker's, and x its own."""

    kind: ClassVar[str] = "jfa"

    world: Gmm
    voices: Array  # (C, D, Rv) V, whitened; Rv may be 0
    channels: Array  # (C, D, Ru) U, whitened; Ru may be 0
    diagonal: Array  # (C, D) D, whitened
    method: str = "jfa"  # or "lfa"

    @classmethod
    def of(cls, world: Gmm, relevance: float = 16.0, method: str = "jfa") -> "Jfa":
        """With no subspaces yet, and the D that makes D z a MAP adaptation with this relevance factor."""
        empty = np.zeros((*world.means.shape, 0), np.float32)
        return cls(world, empty, empty, np.full(world.means.shape, relevance**-0.5), method)

    @property
    def dimension(self) -> int:
        return self.world.dimension

    def mixture(self, shift: Array) -> Gmm:
        """The world with its means moved by a whitened shift (C, D)."""
        return replace(self.world, means=self.world.means + shift * np.sqrt(self.world.variances))


@dataclass(frozen=True)
class DiagonalStatistics(Additive):
    """Float64 sums over speakers, of what V y and U x leave unexplained."""

    kind: ClassVar[str] = "diagonal statistics"

    moments: Array  # (C, D) N E[z^2]
    cross: Array  # (C, D) F E[z]

    def maximise(self, prior: Array, frames: float) -> Array:
        """The M-step for D, drawn to a prior D that is worth so many frames a component. No data gives the prior."""
        return prior + (self.cross - self.moments * prior) / np.maximum(self.moments + frames, 1e-300)


class Factors:
    """Point estimates of a model's terms, as whitened shifts of the means. Statistics have a leading axis of rows."""

    def __init__(self, model: Jfa, exact: bool = False) -> None:
        self.model, self._dtype = model, precision_of(exact)
        self._variances = np.square(model.diagonal).astype(self._dtype)

    @cached_property
    def voices(self) -> Posterior:
        return Posterior(self.model.voices.astype(self._dtype, copy=False))

    @cached_property
    def channels(self) -> Posterior:
        return Posterior(self.model.channels.astype(self._dtype, copy=False))

    @cached_property
    def _joint(self) -> Posterior:
        return Posterior(np.concatenate((self.model.voices, self.model.channels), axis=-1, dtype=self._dtype))

    def residual(self, statistics: Centred) -> Array:
        """D z (B, C, D) = F D^2 / (1 + N D^2); with D^2 = 1 / tau this is MAP's F / (N + tau)."""
        return statistics.first * self._variances / (1 + statistics.counts[..., None] * self._variances)

    def speaker(self, enrolment: Centred) -> Array:
        """V y + D z (B, C, D), each row being one session: y and x are estimated together, and z from what is left."""
        factors, voices = self._joint.means(enrolment), self.model.voices
        rest = enrolment.less(shifts_of(self._joint.loadings, factors))
        return shifts_of(voices, factors[:, : voices.shape[-1]]) + self.residual(rest)

    def voice(self, sessions: Centred) -> Array:
        """V y + D z (1, C, D) from all of a speaker's sessions, over which the channel is taken to average out."""
        pooled = sessions.pooled()
        shift = self.voices.shifts(pooled)
        return shift + self.residual(pooled.less(shift))

    def diagonal_statistics(self, sessions: Centred) -> DiagonalStatistics:
        """The E-step for D on one speaker's sessions, with y and then each x held at their point estimates."""
        rest = sessions.less(self.voices.shifts(sessions.pooled()))
        weighted = rest.counts.T @ self.channels.means(rest)  # (C, Ru) the sum of N x
        first = rest.first.sum(axis=0, dtype=np.float64) - (self.channels.loadings @ weighted[..., None])[..., 0]
        counts, diagonal = rest.counts.sum(axis=0, dtype=np.float64)[:, None], self.model.diagonal
        variances = 1 / (1 + counts * diagonal**2)
        means = variances * diagonal * first
        return DiagonalStatistics(counts * (variances + means**2), first * means)
