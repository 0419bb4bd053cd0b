"""From a system's scores to likelihood ratios, and to thresholds for a stated rate of false accepts."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tradewind.arrays import Array
from tradewind.scores.calibration import Calibration
from tradewind.scores.thresholds import Thresholds
from tradewind.system.familiarity import Measured, UsualTraits
from tradewind.system.records import Gallery, Heard

# Thresholds come from the impostors who are most alike, and the usual one's ratio is about this far below their median.
_USUAL_IMPOSTOR = 1.0


@dataclass(frozen=True)
class Condition:
    """Enrolments with so many seconds of speech."""

    seconds: float
    calibration: Calibration
    thresholds: Thresholds


@dataclass(frozen=True)
class LengthCalibration:
    """A speaker enrolled on one recording scores on another scale than one enrolled on minutes.

    So each of a few lengths of enrolment has its own calibration, and those between are interpolated in log seconds.
    """

    kind: ClassVar[str] = "calibration by length"
    conditions: tuple[Condition, ...]  # by rising seconds
    usual: UsualTraits | None = None  # of the recordings that it was made from

    def ratios(self, scores: Array, gallery: Gallery, test: Heard, rows: Array | None = None) -> Array:
        """The log likelihood ratios (S,) of the scores of the gallery's people, or of those at `rows`."""
        seconds = gallery.seconds if rows is None else gallery.seconds[rows]
        weights = self._between(seconds, [condition.calibration.weights[0] for condition in self.conditions])
        offsets = self._between(seconds, [condition.calibration.offset for condition in self.conditions])
        return self._discounted(weights * scores + offsets, test)

    def thresholds(self, false_accept: float, gallery: Gallery, test: Heard) -> Array:
        """The ratio (S,) that each person's impostors reach at this rate.

        A trial of familiarity f must score 1 / f times as far above the usual impostor.
        """
        thresholds, median = (
            self._between(gallery.seconds, [condition.thresholds.at(rate) for condition in self.conditions])
            for rate in (false_accept, 0.5)
        )
        if self.usual and (familiarity := self.familiarity(gallery, test)) is not None:
            usual = np.minimum(median - _USUAL_IMPOSTOR, 0)
            thresholds = usual + (thresholds - usual) / np.maximum(familiarity, self.usual.least_familiarity)
        return self._discounted(thresholds, test)

    def familiarity(self, gallery: Gallery, test: Heard, rows: Array | None = None) -> Array | None:
        """Of all the speech on both sides of each trial (S,), from 1 down to 0."""
        if self.usual is None or test.traits is None:
            return None
        traits, seconds = (own if rows is None else own[rows] for own in (gallery.traits, gallery.seconds))
        seconds = np.where(np.isnan(traits[:, 0]), 0, seconds)
        sums = seconds[:, None] * np.nan_to_num(traits) + test.seconds * test.traits
        seconds = seconds + test.seconds
        return self.usual.familiarity(Measured(sums / seconds[:, None], seconds))

    def _discounted(self, ratios: Array, test: Heard) -> Array:
        """Positive ratios, divided by how many times further out than usual the test lies.

        What two recordings share can only raise a score, so evidence against a match keeps its weight. The enrolled
        side takes no part, so that one test ranks people as its scores do.
        """
        if self.usual is None or test.traits is None:
            return ratios
        (distance,) = self.usual.distances(Measured(test.traits[None], np.array([test.seconds])))
        return np.minimum(ratios, ratios / max(distance, 1))

    def _between(self, seconds: Array, values: list[float]) -> Array:
        return np.interp(np.log(seconds), np.log([condition.seconds for condition in self.conditions]), values)
