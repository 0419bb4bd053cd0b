"""Scores of sliding windows."""

from dataclasses import dataclass, replace

import numpy as np

from tradewind.arrays import Array
from tradewind.scores.trials import Trials, rows_of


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

    def of_row(self, row: int) -> Array:
        return self.scores[self.offsets[row] : self.offsets[row + 1]]

    def of(self, key: Trials) -> Trials:
        """One row for each window of the key's trials, with the window's score."""
        rows, scores = rows_of(key, self.trials, "the window scores"), self.scores
        counts = np.diff(self.offsets)[rows]
        if not np.array_equal(rows, np.arange(len(self.trials))):
            moves = self.offsets[rows] - (counts.cumsum() - counts)  # from where a trial will start to where it does
            scores = scores[np.arange(counts.sum()) + np.repeat(moves, counts)]
        return replace(key.take(np.repeat(np.arange(len(key), dtype=np.int32), counts)), scores=scores)
