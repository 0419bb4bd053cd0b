"""How like a system's own recordings a trial's are.

A trained system takes whatever two recordings share, and its own did not, for the mark of one voice. So two strangers
in one echoing room, on one kind of line or with one accent score as one person does.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tradewind.arrays import Array
from tradewind.recognisers.base import Recogniser

UNFAMILIAR_ADVICE = (
    "the recordings are unlike those that this system was calibrated on, so a match counts for little, and one person "
    "may be taken for two; use the default system, or run CalibrateSystem on audio like them"
)
# These two were chosen watching LibriSpeech under five simulated conditions, and speechocean762's speakers.
_FURTHEST = 2.25  # times the usual distance from the centre, at which familiarity is 0
_NOISY_SECONDS = 5.0  # of speech, whose traits vary by chance as much as people's do
_FOLDS = 5
_LEEWAY = 3  # n people understate how far some others of their kind lie, by about this / n
_MOST_LEEWAY = 0.3  # or a handful of people would make any audio seem usual
_LEAST_SHRINKAGE = 0.1
_LEAST_DEVIATION = 0.01  # of a trait, since a few recordings may agree by chance


def is_unfamiliar(familiarity: float | None) -> bool:
    """Whether it is low enough that the user should be told."""
    return familiarity is not None and familiarity < 0.5


class Measured(NamedTuple):
    """N recordings of one person, or N trials."""

    traits: Array  # (N, K)
    seconds: Array  # (N,) of speech behind each row

    @classmethod
    def joined(cls, parts: Sequence["Measured"]) -> "Measured":
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    def offsets(self, centre: Array) -> Array:
        """From the centre (N, K), with the same spread whatever the length of speech."""
        return (self.traits - centre) / np.sqrt(1 + _NOISY_SECONDS / self.seconds)[:, None]


@dataclass(frozen=True)
class UsualTraits:
    """A Gaussian over recordings' traits, scaled so that a new person's recording usually lies at a distance of 1."""

    centre: Array  # (K,)
    whitening: Array  # (K, K)
    least_familiarity: float = Recogniser.least_familiarity  # below this, a threshold rises no further

    @classmethod
    def of(cls, people: Sequence[Measured]) -> "UsualTraits":
        """From two people or more. The scale comes from those left out in turn."""
        folds, distances = min(_FOLDS, len(people)), []
        for fold in range(folds):
            others = [person for index, person in enumerate(people) if index % folds != fold]
            distances.append(cls._fitted(others).distances(Measured.joined(people[fold::folds])))
        usual = max(np.median(np.concatenate(distances)), 1.0) * (1 + min(_LEEWAY / len(people), _MOST_LEEWAY))
        fitted = cls._fitted(people)
        return replace(fitted, whitening=fitted.whitening / usual)

    @classmethod
    def _fitted(cls, people: Sequence[Measured]) -> "UsualTraits":
        recordings = Measured.joined(people)
        centre = recordings.traits.mean(axis=0)
        offsets = recordings.offsets(centre)
        covariance = offsets.T @ offsets / len(offsets)
        shrinkage = max(_LEAST_SHRINKAGE, len(centre) / (len(centre) + len(offsets)))
        covariance = (1 - shrinkage) * covariance + np.diag(shrinkage * covariance.diagonal() + _LEAST_DEVIATION**2)
        return cls(centre, np.linalg.inv(np.linalg.cholesky(covariance)).T)

    def distances(self, measured: Measured) -> Array:
        """Mahalanobis's (N,)."""
        return np.linalg.norm(measured.offsets(self.centre) @ self.whitening, axis=1)

    def familiarity(self, measured: Measured) -> Array:
        """From 1 (N,) at the usual distance or nearer, down to 0."""
        return np.interp(self.distances(measured), (1, _FURTHEST), (1, 0))
