"""What a system works on, and what it answers."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from tradewind.arrays import Array
from tradewind.system.member import Claimed


class Heard(NamedTuple):
    """One recording."""

    seconds: float  # of speech
    observations: tuple[Any, ...]  # for each member; none without speech
    traits: Array | None = None  # (K,) of how it was recorded; none without speech


class Gallery(NamedTuple):
    """Enrolled people, ready to be scored."""

    names: list[str]
    seconds: Array  # (S,) of each one's speech
    members: tuple[Claimed, ...]
    traits: Array  # (S, K) of their recordings; NaN where a profile has none


@dataclass(frozen=True)
class Verification:
    """With too little speech on either side, all but the seconds are None."""

    llr: float | None  # the natural log of the likelihood ratio of one speaker to two
    decision: Literal["same", "different"] | None
    threshold: float | None  # the least llr that is taken for the same speaker
    score: float | None  # before calibration
    speech_seconds: tuple[float, float]
    familiarity: float | None = None  # of what both sides share, from 1 down to 0; None if it is not measured


@dataclass(frozen=True)
class Identification:
    person: str | None  # None for nobody enrolled, or for too little speech
    ranking: list[tuple[str, float]]  # names and llr, likeliest first; empty for too little speech
    speech_seconds: float
    familiarity: float | None = None  # as a Verification's, for the first of the ranking
