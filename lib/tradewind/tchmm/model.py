"""The VQ-conditioned model and its statistics."""

from dataclasses import dataclass
from typing import ClassVar

from tradewind.arrays import Additive, Array
from tradewind.gmm.model import Gmm, Statistics


@dataclass(frozen=True)
class TcModel:
    """For each of L states, a mixture for the frame at each offset -K..K (Eqs. 2-3).

    With transitions it is a TC-HMM, aligned by Viterbi; without, a TC-VQ, aligned by its codebook.
    """

    kind: ClassVar[str] = "tchmm"

    mixtures: Gmm  # (2K + 1, L, M) Gaussians
    codebook: Gmm  # L codewords
    transitions: Array | None = None  # (L, L), rows summing to one

    @property
    def context(self) -> int:
        return len(self.mixtures.weights) // 2

    @property
    def states(self) -> int:
        return self.codebook.components

    @property
    def dimension(self) -> int:
        return self.codebook.dimension


@dataclass(frozen=True)
class TcStatistics(Additive):
    kind: ClassVar[str] = "tchmm statistics"

    mixtures: Statistics  # (2K + 1, L, M); its log-likelihood is that of Eq. 7's outputs along the alignment
    transitions: Array  # (L, L) counts N_ij
