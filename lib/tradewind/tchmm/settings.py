"""Settings for training TC-VQ and TC-HMM worlds."""

from dataclasses import dataclass
from typing import Literal

from tradewind.errors import InputError
from tradewind.gmm.settings import Precision
from tradewind.settings import Seeded, Settings, setting

_MOST_GAUSSIANS = 1 << 18


@dataclass(frozen=True, kw_only=True)
class Tokens(Settings):
    token: int | None = setting(
        "align a TC-HMM on sliding tokens of this many frames (default: whole recordings)", None, least=2, most=10_000
    )
    token_hop: int = setting("frames between tokens", 1, least=1)


@dataclass(frozen=True, kw_only=True)
class TcTraining(Tokens, Precision, Seeded):
    model: Literal["hmm", "vq"] = setting("a TC-HMM, or stop at the TC-VQ", "hmm")
    states: int = setting("states, or codewords (L)", 256, least=1, most=4096)
    context: int = setting("co-located frames on each side (K); 0 gives a plain HMM", 3, least=0, most=20)
    gaussians: int = setting("Gaussians in each co-located mixture (M)", 4, least=1, most=256)
    vq_iterations: int = setting("EM iterations along the codebook's labels", 6, least=1, most=1000)
    iterations: int = setting("Viterbi re-estimations of the TC-HMM", 2, least=0, most=1000)
    variance_floor: float = setting("least variance, as a share of the data's", 0.01, above=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if (size := self.states * (2 * self.context + 1) * self.gaussians) > _MOST_GAUSSIANS:
            raise InputError(f"states, context and gaussians make {size:,} Gaussians; the limit is {_MOST_GAUSSIANS:,}")
