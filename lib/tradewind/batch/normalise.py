"""Score normalisation (ALIZE paper, section 3.5): a score in units of what impostors get.

Z-norm measures each model against the cohort's segments, and T-norm each test against the cohort's models.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from tradewind.arrays import Array, blocks
from tradewind.batch.workers import Workers
from tradewind.errors import InputError, count
from tradewind.scores.cohort import RankedScores
from tradewind.scores.normalisation_settings import ScoreNormalisation
from tradewind.scores.trials import BLOCK, ScoreMatrix, Trials, positions

_CELLS = 1 << 21  # cohort scores in a unit of work


@dataclass(frozen=True)
class Cohorts:
    z: ScoreMatrix | None = None  # the models on the cohort's segments
    t: ScoreMatrix | None = None  # the cohort's models on the tests
    zt: ScoreMatrix | None = None  # the cohort's models on its segments
    #: The speakers that an id stands for. A cohort member that shares one with a model is left out for that model.
    speakers: Callable[[str], Collection[str]] = lambda name: ()
    #: Members whose scores are fills, which count for nothing.
    unscored: Collection[str] = frozenset()


class _Side(NamedTuple):
    """One matrix seen from the side of its models or of its segments."""

    matrix: ScoreMatrix
    by_model: bool
    name: str

    @property
    def ids(self) -> Sequence[str]:
        return self.matrix.model_ids if self.by_model else self.matrix.segment_ids

    @property
    def members(self) -> Sequence[str]:
        return self.matrix.segment_ids if self.by_model else self.matrix.model_ids

    def read(self, block: slice) -> Array:
        """A copy (ids in the block, members)."""
        return np.array(self.matrix.values[:, block].T if self.by_model else self.matrix.values[block], order="C")


class _Scale(NamedTuple):
    """Centres and spreads (V, ids), for V choices of cohort members to leave out."""

    side: _Side
    centres: Array
    spreads: Array

    def of(self, names: Sequence[str], needed: Array) -> tuple[Array, Array]:
        """The centres and spreads (V, len(names)), which must exist for the names that the mask `needed` picks."""
        places, what = positions(names, self.side.ids), "model" if self.side.by_model else "segment"
        if len(missing := np.flatnonzero(needed & (places < 0))):
            raise InputError(
                f"the {self.side.name} scores lack {count(len(missing), what)}, such as {names[missing[0]]!r} "
                f"(they have {what}s like {self.side.ids[0]!r}); score each against the cohort"
            )
        centres, spreads = self.centres.take(places, axis=1), self.spreads.take(places, axis=1)
        if len(flat := np.flatnonzero(needed & np.isnan(spreads).any(axis=0))):
            raise InputError(
                f"the {self.side.name} scores of {count(len(flat), what)}, such as {names[flat[0]]}, do not vary over "
                f"a cohort of {len(self.side.members):,}, less the claimed speaker; enlarge it, or use method none"
            )
        return centres, spreads


def normalise(
    scored: Trials,
    settings: ScoreNormalisation,
    cohorts: Cohorts,
    workers: Workers | None = None,
    filled: Collection[str] = (),
) -> Array:
    """The normalised scores (N,), in the type and order of the given ones. Trials of `filled` ids keep their fill."""
    assert scored.scores is not None
    workers, method = workers or Workers(1), settings.method
    models, segments = (set(ids).difference(filled) for ids in scored.used_ids())
    live_models = np.array([name in models for name in scored.model_ids], bool)
    live_segments = np.array([name in segments for name in scored.segment_ids], bool)
    measure = partial(_measure, settings, cohorts, workers)
    by_model = by_test = None
    if "z" in settings.cohorts:
        assert cohorts.z is not None
        first = measure(_Side(cohorts.zt, False, "zt")) if method == "tz" and cohorts.zt else None
        by_model = measure(_Side(cohorts.z, True, "z"), first).of(scored.model_ids, live_models)
    variants = np.zeros(len(scored.model_ids), np.int64)
    if "t" in settings.cohorts:
        assert cohorts.t is not None
        first = measure(_Side(cohorts.zt, True, "zt")) if method == "zt" and cohorts.zt else None
        claimed = _same_speakers(scored.model_ids, cohorts.t.model_ids, cohorts)
        choices = {members: index for index, members in enumerate(dict.fromkeys(claimed))}
        variants = np.array([choices[members] for members in claimed]) * len(scored.segment_ids)
        by_test = measure(_Side(cohorts.t, False, "t"), first, list(choices)).of(scored.segment_ids, live_segments)

    def normalised(block: slice) -> Array:
        assert scored.scores is not None
        given, model, segment = scored.scores[block], scored.models[block], scored.segments[block]
        z = partial(_standardised, by_model, model.astype(np.intp))
        t = partial(_standardised, by_test, variants.take(model) + segment)
        result = (z(given) + t(given)) / 2 if method in ("s", "as") else z(t(given)) if method == "tz" else t(z(given))
        return np.where(live_models[model] & live_segments[segment], result, given) if filled else result

    scores, parts = np.empty_like(scored.scores), list(blocks(len(scored), BLOCK))
    for block, result in zip(parts, workers.map(normalised, parts, "normalising"), strict=True):
        scores[block] = result
    return scores


def _standardised(scale: tuple[Array, Array] | None, places: Array, scores: Array) -> Array:
    return scores if scale is None else (scores - scale[0].take(places)) / scale[1].take(places)


def _same_speakers(names: Sequence[str], members: Sequence[str], cohorts: Cohorts) -> list[tuple[int, ...]]:
    """For each name, the members that share a speaker with it."""
    of_speaker: Mapping[str, list[int]] = defaultdict(list)
    for index, member in enumerate(members):
        for speaker in cohorts.speakers(member):
            of_speaker[speaker].append(index)
    return [tuple(sorted({i for speaker in cohorts.speakers(name) for i in of_speaker[speaker]})) for name in names]


def _measure(
    settings: ScoreNormalisation,
    cohorts: Cohorts,
    workers: Workers,
    side: _Side,
    first: _Scale | None = None,
    choices: Sequence[tuple[int, ...]] | None = None,
) -> _Scale:
    """Statistics of each id's cohort scores, which `first` normalises beforehand.

    Each id leaves out its own speaker, unless there are `choices` of members to leave out: a test's speaker is unknown.
    """
    scored = np.array([name not in cohorts.unscored for name in side.members], bool)
    own = _same_speakers(side.ids, side.members, cohorts) if choices is None else [()] * len(side.ids)
    before, left_out = first.of(side.members, scored) if first else None, choices or [()]

    def statistics(block: slice) -> Array:
        scores = side.read(block)
        if before:
            scores = (scores - before[0]) / before[1]
        scores[:, ~scored] = np.nan
        for row, members in enumerate(own[block]):
            if members:
                scores[row, members] = np.nan
        ranked = RankedScores(scores, settings, max(map(len, left_out)))
        return np.stack([ranked.statistics(scores[:, list(members)]) for members in left_out], axis=1)

    table = np.empty((2, len(left_out), len(side.ids)), side.matrix.values.dtype)
    parts = list(blocks(len(side.ids), max(1, _CELLS // len(side.members))))
    for block, result in zip(parts, workers.map(statistics, parts, f"measuring the {side.name} cohort"), strict=True):
        table[:, :, block] = result
    return _Scale(side, *table)
