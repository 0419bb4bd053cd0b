"""The world of the live system."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tradewind.arrays import Array
from tradewind.ensemble.encoder import Encoder
from tradewind.ensemble.views import View, trailing
from tradewind.frontend.deltas import deltas_of
from tradewind.gmm.model import Gmm

_PAUSE = 20  # frames beside speech that are modelled with it, since a window holds short pauses too


@dataclass(frozen=True)
class Cepstral:
    """A view's cepstra, with deltas and double deltas of so many of the first."""

    view: View
    deltas: int
    double_deltas: int

    def features(self, power: Array, wanted: slice) -> list[Array]:
        """The wanted rows of band powers (T, B) -> features as they are, and with their recent mean removed."""
        filtered = power @ self.view.filters
        cepstra = self.view.cepstra(filtered)
        slopes = deltas_of(cepstra[:, : self.deltas], slice(0, len(power)), 2)
        dynamics = (slopes[wanted], deltas_of(slopes[:, : self.double_deltas], wanted, 2))
        statics = self.view.normalised(filtered, cepstra, wanted, trailing(wanted))
        return [np.concatenate((static, *dynamics), axis=1) for static in statics]


@dataclass(frozen=True)
class Ensemble:
    kind: ClassVar[str] = "ensemble"

    encoder: Encoder
    cepstrals: tuple[Cepstral, ...]
    mixtures: tuple[Gmm, ...]  # for each of those, one on the plain features and one on the centred

    @property
    def dimension(self) -> int:
        return len(self.encoder.view.filters) + 1

    @property
    def speaker_shapes(self) -> list[tuple[int, ...]]:
        """The parts of a speaker's vector: each mixture's change of coefficients, then each network's embedding."""
        changes = [(mixture.components, 2 * mixture.dimension + 1) for mixture in self.mixtures]
        return [*changes, *(embedder.mean.shape for embedder in self.encoder.embedders)]

    @property
    def speaker_size(self) -> int:
        return sum(int(np.prod(shape)) for shape in self.speaker_shapes)

    def features(self, power: Array, wanted: slice) -> list[Array]:
        """Each mixture's features for the wanted rows of band powers (T, B)."""
        return [frames for cepstral in self.cepstrals for frames in cepstral.features(power, wanted)]


def near_speech(speech: Array) -> Array:
    """The mask (T,) of speech, widened by a short pause on each side."""
    return np.convolve(speech, np.ones(2 * _PAUSE + 1))[_PAUSE:-_PAUSE] > 0
