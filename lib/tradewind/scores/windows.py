"""Scores of sliding windows."""

from dataclasses import dataclass

from tradewind.arrays import Array
from tradewind.scores.trials import Trials


@dataclass(frozen=True)
class WindowLayout:
    window: int  # frames
    hop: int  # frames
    frame_period: float  # seconds


@dataclass(frozen=True)
class WindowScores:
    """Trial i owns scores[offsets[i]:offsets[i + 1]]; a window without a decision is NaN."""

    trials: Trials  # with each whole recording's score
    offsets: Array  # (N + 1,)
    scores: Array  # (offsets[-1],) float32
    layout: WindowLayout
