"""Scores of sliding windows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tradewind.arrays import Array
from tradewind.scores.trials import Trials, concatenate, rows_of, scores_for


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

    def of(self, key: Trials) -> Trials:
        """One row for each window of the key's trials, with the window's score."""
        rows = rows_of(key, self.trials, "the window scores")
        counts = np.diff(self.offsets)[rows]
        if np.array_equal(rows, np.arange(len(self.trials))):
            scores = self.scores
        else:
            scores = self.scores[
                np.arange(counts.sum()) + np.repeat(self.offsets[rows] - counts.cumsum() + counts, counts)
            ]
        return replace(key.take(np.repeat(np.arange(len(key), dtype=np.int32), counts)), scores=scores)


def merged(parts: Sequence[WindowScores], trials: Trials) -> tuple[Array, Iterator[tuple[Array, Array, Array]]]:
    """Each listed trial's number of windows (N,), and for each in turn its row (1,), score (1,) and windows (1, W)."""
    held = concatenate([part.trials for part in parts])
    rows, whole = rows_of(trials, held, "the window scores"), scores_for(trials, held)
    windows = [scores for part in parts for scores in np.split(part.scores, part.offsets[1:-1])]
    results = ((np.array([place]), whole[place : place + 1], windows[row][None]) for place, row in enumerate(rows))
    return np.array([len(windows[row]) for row in rows]), results
