"""Settings for training, adapting and scoring mixtures."""

from dataclasses import dataclass
from typing import Literal

from tradewind.errors import InputError
from tradewind.settings import Seeded, Settings, setting


@dataclass(frozen=True, kw_only=True)
class Precision(Settings):
    exact: bool = setting("compute in float64 with no pruning, for checks against equations", False)


@dataclass(frozen=True, kw_only=True)
class WorldTraining(Precision, Seeded):
    components: int = setting("Gaussians in the mixture", 1024, least=1, most=65_536)
    iterations: int = setting("EM iterations", 10, least=0, most=10_000)
    variance_floor: float = setting("least variance, as a share of the data's", 0.01, above=0)
    frame_share: float = setting("share of the frames drawn afresh for each iteration", 1.0, above=0, most=1)


@dataclass(frozen=True, kw_only=True)
class Adaptation(Settings):
    adaptation: Literal["map", "mllr", "constant", "weighted"] = setting(
        "MAP; one affine transform of the means; or a fixed mix of world and data, plain or weighted by occupancy",
        "map",
    )
    adapt: tuple[Literal["means", "variances", "weights"], ...] = setting("what MAP adapts", ("means",))
    relevance: float = setting("MAP relevance factor (tau)", 16.0, above=0)
    variance_relevance: float | None = setting("relevance factor for variances (default: the same)", None, above=0)
    weight_relevance: float | None = setting("relevance factor for weights (default: the same)", None, above=0)
    world_share: float = setting("the world's part in a constant or weighted mix", 0.75, least=0, most=1)
    iterations: int = setting("passes; each aligns with the last one's model", 1, least=1, most=1000)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.adapt or not set(self.adapt) <= {"means", "variances", "weights"}:
            raise InputError(f"adapt is {list(self.adapt)}; name one or more of means, variances and weights")
        if self.adaptation != "map" and set(self.adapt) != {"means"}:
            raise InputError(f"{self.adaptation} adaptation changes the means only; leave adapt as it is, or use map")


@dataclass(frozen=True, kw_only=True)
class Shortlisting(Precision):
    top: int | None = setting(
        "score a GMM on the world's N best components for each frame (default: all that matter; with --exact, all)",
        None,
        least=1,
    )
