"""Trials among sampled people, each scored in a crowd that holds neither of them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tradewind.arrays import Array
from tradewind.neural.crowd import Bandwidth, Crowd, crowd_scores
from tradewind.neural.degrading import NARROW, WIDE
from tradewind.neural.sampling import Cut, Sample, Side

_FOLDS = 4
_MOST_AT_ONCE = 100  # people who all meet each other


class CrowdTrials(NamedTuple):
    """N trials; every field is (N,)."""

    scores: Array
    model: Array  # the people's places among the samples
    tested: Array
    model_seconds: Array
    test_seconds: Array
    live: Array  # whether a whole enrolment meets a window

    def take(self, rows: Array) -> "CrowdTrials":
        return CrowdTrials(*(column[rows] for column in self))


def crowd_of(samples: Sequence[Sample], earlier: Crowd | None = None) -> Crowd:
    heard = [(condition, voice) for sample in samples for condition, voice in sample.voices().items()]
    # The encoder finds high voices alike, and only a crowd that holds some can allow for that.
    higher = [sample.higher for sample in samples if sample.higher is not None]
    added = np.array([*(voice for _, voice in heard), *higher], np.float16)
    if earlier:
        return replace(earlier, voices=np.concatenate((earlier.voices, added.reshape(-1, earlier.voices.shape[1]))))
    conditions = [condition for condition, _ in heard]
    wide, narrow = (added[np.flatnonzero(np.isin(conditions, places))].astype(float) for places in (WIDE, NARROW))
    return Crowd(added, Bandwidth.between(wide, narrow) if min(len(wide), len(narrow)) > 1 else None)


def trials_among(samples: Sequence[Sample], earlier: Crowd | None = None) -> CrowdTrials:
    """A small population is held out of the crowd whole, and so stands for one that the system has never heard."""
    parts = []
    for group in _groups(samples):
        crowd = crowd_of([sample for place, sample in enumerate(samples) if place not in group], earlier)
        rivals = _rivals(samples, group)
        degraded = range(1, len(samples[0].conditions))
        for conditions in ((0, 0), *((own, own) for own in degraded), *((0, own) for own in degraded)):
            parts.append(_trials(samples, group, crowd, rivals, *conditions))
    return CrowdTrials(*map(np.concatenate, zip(*parts, strict=True)))


def _groups(samples: Sequence[Sample]) -> Iterator[list[int]]:
    """Parts of each population, as few as leave most of the people in the crowd."""
    populations = np.array([sample.person.population for sample in samples])
    most = min(max(len(samples) // _FOLDS, min(len(samples) // 2, 10)), _MOST_AT_ONCE)
    for population in np.unique(populations):
        members = np.flatnonzero(populations == population).tolist()
        parts = -(-len(members) // max(most, 2))
        yield from (members[part::parts] for part in range(parts))


def _rivals(samples: Sequence[Sample], group: Sequence[int]) -> Array:
    """(G, G): each person's likelier half of the others, since a real impostor is at least of the same gender."""
    voices = np.array([samples[place].voices()[0] for place in group])
    ranks = np.argsort(np.argsort(-voices @ voices.T, axis=1), axis=1)
    return (ranks > 0) & (ranks <= len(group) // 2)


def _trials(
    samples: Sequence[Sample], group: Sequence[int], crowd: Crowd, rivals: Array, enrolled_in: int, tested_in: int
) -> CrowdTrials:
    """Pooled recordings, single ones and windows, on both sides. A person with one side is only an impostor."""
    sides = [(samples[place].conditions[enrolled_in], samples[place].conditions[tested_in]) for place in group]
    models = _Cuts.of([own[:1] for own, _ in sides], 1)
    tests = _Cuts.of([own[-1:] for _, own in sides], 2)
    if not (len(models.owners) and len(tests.owners)):
        return CrowdTrials(*(np.empty(0, kind) for kind in (float, int, int, float, float, bool)))
    scores = crowd_scores(crowd.place(models.vectors), crowd.place(tests.vectors))
    wanted = rivals | np.diag([len(first) == len(second) == 2 for first, second in sides])
    rows, columns = np.nonzero(wanted[np.ix_(models.owners, tests.owners)])
    people = (np.asarray(group)[owners] for owners in (models.owners[rows], tests.owners[columns]))
    live = (models.kinds[rows] == "pooled") & (tests.kinds[columns] == "window")
    return CrowdTrials(
        scores[rows, columns], next(people), next(people), models.seconds[rows], tests.seconds[columns], live
    )


class _Cuts(NamedTuple):
    owners: Array  # (N,) places in the group
    kinds: Array  # (N,)
    vectors: Array  # (N, D)
    seconds: Array  # (N,)

    @classmethod
    def of(cls, sides: Sequence[Sequence[Side]], each: int) -> "_Cuts":
        rows = [
            (owner, kind, *cut) for owner, own in enumerate(sides) for side in own for kind, cut in _cuts(side, each)
        ]
        return cls(*(np.array([row[field] for row in rows]) for field in range(4)))


def _cuts(side: Side, each: int) -> Iterator[tuple[str, Cut]]:
    yield "pooled", side.pooled
    yield from (("single", cut) for cut in side.recordings[: each * (len(side.recordings) > 1)])
    yield from (("window", cut) for cut in side.windows[: each * each])
