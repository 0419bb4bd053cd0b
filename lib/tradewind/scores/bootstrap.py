"""Resampling speakers. Trials share their speakers, so resampling trials would give intervals far too narrow.

Each resampling draws the speakers with replacement. A trial then counts as often as its model's speaker was drawn,
times as often as its segment's was, if that is someone else.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tradewind.arrays import Array, blocks, groups, keyed_random
from tradewind.scores.conditions import Speakers
from tradewind.scores.trials import Trials

_BLOCK = 1 << 18


@dataclass(frozen=True)
class Draws:
    """How often (S + 1, R + 1) each speaker is drawn. Column 0 is the data as it is; the last row is all ones."""

    speakers: Speakers
    counts: Array

    @classmethod
    def of(cls, speakers: Speakers, resamplings: int, seed: int) -> "Draws":
        random, size = keyed_random(seed, "bootstrap"), len(speakers.names)
        counts = np.ones((resamplings + 1, size + 1), np.uint8)
        for row in counts[1:]:
            row[:size] = np.bincount(random.integers(size, size=size), minlength=size)
        return cls(speakers, np.ascontiguousarray(counts.T))

    def totals(self, trials: Trials, values: Array, bins: Array, size: int) -> tuple[Array, Array]:
        """In each resampling, the sum of values[0] in each of `size` bins (size, R + 1), and of all (K, R + 1).

        `values` (K, N) and `bins` (N,) belong to the trials.
        """
        first, second = self.speakers.of_model[trials.models], self.speakers.of_segment[trials.segments]
        second = np.where(first == second, -1, second)
        binned, sums = np.zeros((size, self.counts.shape[1])), np.zeros((len(values), self.counts.shape[1]))
        for number, members in groups(bins):
            for block in blocks(len(members), max(1, _BLOCK // self.counts.shape[1])):
                rows = members[block]
                part = values[:, rows] @ (self.counts[first[rows]] * self.counts[second[rows]]).astype(np.float32)
                binned[number] += part[0]
                sums += part
        return binned, sums


def thinned(scores: Array, members: Array, worst_first: Array, whole: int, seed: int) -> tuple[Array, Array]:
    """A weighted sample, as rows and weights, that stands for the rows picked by the mask `members` (N,).

    Error rates hang on the worst scores, so the `whole` worst are all kept; of the next three times as many, one in
    four; and so on. `worst_first` is the members' sorted scores.
    """
    ranks = [whole * 4**level for level in range(16) if whole * 4**level < len(worst_first)]
    worse = np.greater if worst_first[0] > worst_first[-1] else np.less
    rows = [np.flatnonzero(members & worse(scores, worst_first[whole]) if ranks else members)]
    weights, random = [np.ones(len(rows[0]))], keyed_random(seed, "thinning")
    for level, rank in enumerate(ranks, 1):
        size = max(1, len(scores) // 4**level)
        for block in blocks(size, _BLOCK):
            span = len(scores) * block.start // size, len(scores) * block.stop // size  # near rows, for the cache
            drawn = random.integers(*span, block.stop - block.start)
            inside = members[drawn] & ~worse(scores[drawn], worst_first[rank])
            if level < len(ranks):
                inside &= worse(scores[drawn], worst_first[ranks[level]])
            rows.append(drawn[inside])
            weights.append(np.full(len(rows[-1]), len(scores) / size))
    return np.concatenate(rows), np.concatenate(weights)


@dataclass(frozen=True)
class Estimates:
    """Figures by name, and how far (R,) each resampling moved them; NaN where it drew no trials of a class."""

    figures: dict[str, float]
    shifts: dict[str, Array]  # empty without resampling
    confidence: float

    def __sub__(self, other: "Estimates") -> "Estimates":
        """The paired difference between two systems that were resampled alike."""
        figures = {name: value - other.figures[name] for name, value in self.figures.items()}
        shifts = {name: shift - other.shifts[name] for name, shift in self.shifts.items() if other.shifts}
        return Estimates(figures, shifts, self.confidence)

    def described(self, least: float = -np.inf) -> dict[str, Any]:
        """The figures, and their percentile intervals."""
        levels = (1 - self.confidence) / 2, (1 + self.confidence) / 2
        ends = {name: self.figures[name] + np.nanquantile(shift, levels) for name, shift in self.shifts.items()}
        return self.figures | {"intervals": {name: np.maximum(pair, least).tolist() for name, pair in ends.items()}}
