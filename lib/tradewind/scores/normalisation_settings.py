"""Settings for normalising scores by a cohort."""

from dataclasses import dataclass
from typing import Literal

from tradewind.errors import InputError
from tradewind.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class ScoreNormalisation(Settings):
    method: Literal["z", "t", "zt", "tz", "s", "as", "none"] = setting(
        "by model (z), by test (t), both in the order named, their average (s), or that on the cohort's top (as)",
        "as",
    )
    top: int = setting("how many of the cohort's best scores adaptive S-norm uses", 300, least=2)
    centre: Literal["mean", "median"] = setting(
        "mean with the standard deviation, or median with the mean absolute deviation", "mean"
    )
    trim_high: float = setting("share of the highest cohort scores to ignore", 0.0, least=0)
    trim_low: float = setting("share of the lowest cohort scores to ignore", 0.0, least=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.trim_high + self.trim_low >= 1:
            raise InputError("trim-high and trim-low together leave no scores; their sum must be below 1")

    @property
    def cohorts(self) -> tuple[str, ...]:
        """Which of the z, t and zt scores the method needs."""
        needs = {"none": (), "z": ("z",), "t": ("t",), "s": ("z", "t"), "as": ("z", "t")}
        return needs.get(self.method, ("z", "t", "zt"))
