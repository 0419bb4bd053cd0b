"""Settings for training and using subspaces."""

from dataclasses import dataclass
from typing import Literal

from tradewind.gmm.settings import Precision
from tradewind.settings import Seeded, Settings, setting

_MOST_RANK = 1000


@dataclass(frozen=True, kw_only=True)
class Iterating(Precision):
    iterations: int = setting("EM iterations", 10, least=0, most=10_000)


@dataclass(frozen=True, kw_only=True)
class SubspaceTraining(Iterating, Seeded):
    rank: int = setting("dimensions of the subspace", 200, least=1, most=_MOST_RANK)
    minimum_divergence: bool = setting("after each iteration, rescale so that the factors are standard normal", True)


@dataclass(frozen=True, kw_only=True)
class Relevance(Settings):
    relevance: float = setting("MAP relevance factor (tau) that sets the diagonal D until it is trained", 16.0, above=0)


@dataclass(frozen=True, kw_only=True)
class VoiceTraining(Relevance, SubspaceTraining):
    rank: int = setting("eigenvoices; keep them well below the number of speakers", 100, least=1, most=_MOST_RANK)
    hold_out: float = setting(
        "share of the speakers, those with fewest recordings, kept back for EstimateDMatrix", 0.2, least=0, most=0.9
    )


@dataclass(frozen=True, kw_only=True)
class ChannelTraining(Relevance, SubspaceTraining):
    rank: int = setting("eigenchannels", 40, least=1, most=_MOST_RANK)


@dataclass(frozen=True, kw_only=True)
class DiagonalTraining(Relevance, Iterating):
    iterations: int = setting("EM iterations", 3, least=0, most=10_000)
    prior_frames: float = setting("what the starting D is worth, in frames a component", 200.0, least=0)


@dataclass(frozen=True, kw_only=True)
class Extraction(Precision):
    method: Literal["exact", "ubm-weight", "eigen"] = setting(
        "solve for each i-vector, or approximate its precision: by the world's weights, or as diagonal in one basis",
        "exact",
    )


@dataclass(frozen=True, kw_only=True)
class JfaScoring(Settings):
    scoring: Literal["point-estimate", "linear"] = setting(
        "with a JFA or LFA world: the ratio on frames less the channel's point estimate, or its linear approximation",
        "point-estimate",
    )
