"""Trials as two id tables and two int32 columns, in the user's order."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from tradewind.arrays import Array, blocks
from tradewind.errors import InputError, count

#: Trials handled at once, so that temporaries stay in cache however long the list.
BLOCK = 1 << 18
_CELLS_PER_TRIAL = 8  # a list that fills this share of its model-by-segment grid is joined by lookup, not by sorting


class Column(NamedTuple):
    """Text with few distinct values: row i holds values[codes[i]]."""

    values: Sequence[str]
    codes: Array  # (N,) int32


@dataclass(frozen=True)
class Trials:
    """N pairs of a model and a test segment. A key adds `targets` and any conditions; a score file adds `scores`."""

    model_ids: Sequence[str]
    segment_ids: Sequence[str]
    models: Array  # (N,) int32 index into model_ids
    segments: Array  # (N,) int32 index into segment_ids
    targets: Array | None = None  # (N,) bool
    scores: Array | None = None  # (N,) float32
    conditions: Mapping[str, Column] = field(default_factory=dict)

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]], targets: Iterable[bool] | None = None) -> "Trials":
        """From (model, segment) pairs."""
        listed = list(pairs)
        models, segments = column_of(pair[0] for pair in listed), column_of(pair[1] for pair in listed)
        labels = None if targets is None else np.fromiter(targets, bool)
        return cls.of_columns(models, segments, targets=labels)

    @classmethod
    def of_columns(cls, models: Column, segments: Column, **fields: Any) -> "Trials":
        return cls(models.values, segments.values, models.codes, segments.codes, **fields)

    @classmethod
    def crossing(cls, model_ids: Sequence[str], segment_ids: Sequence[str]) -> "Trials":
        """Every model against every segment, model by model."""
        models, segments = np.arange(len(model_ids), dtype=np.int32), np.arange(len(segment_ids), dtype=np.int32)
        return cls(model_ids, segment_ids, np.repeat(models, len(segments)), np.tile(segments, len(models)))

    def __len__(self) -> int:
        return len(self.models)

    @property
    def model_column(self) -> Column:
        return Column(self.model_ids, self.models)

    @property
    def segment_column(self) -> Column:
        return Column(self.segment_ids, self.segments)

    def pair(self, row: int) -> tuple[str, str]:
        """A trial's model and segment."""
        return self.model_ids[self.models[row]], self.segment_ids[self.segments[row]]

    def name(self, row: int) -> str:
        return " ".join(self.pair(row))

    def take(self, rows: Array | slice) -> "Trials":
        """Some of the trials; the id tables stay whole."""
        return replace(
            self,
            models=self.models[rows],
            segments=self.segments[rows],
            targets=None if self.targets is None else self.targets[rows],
            scores=None if self.scores is None else self.scores[rows],
            conditions={name: Column(values, codes[rows]) for name, (values, codes) in self.conditions.items()},
        )

    def used_ids(self) -> tuple[list[str], list[str]]:
        """The models and the segments that some trial names."""
        return _used(self.model_ids, self.models), _used(self.segment_ids, self.segments)

    def among(self, models: Container[str], segments: Container[str]) -> Array:
        """The mask (N,) of trials whose model and segment are both among these."""
        has_model = np.array([name in models for name in self.model_ids], bool)
        has_segment = np.array([name in segments for name in self.segment_ids], bool)
        if has_model.all() and has_segment.all():
            return np.ones(len(self), bool)
        return has_model[self.models] & has_segment[self.segments]

    def recoded(self, model_ids: Sequence[str], segment_ids: Sequence[str]) -> "Trials":
        """The pairs under other id tables; an id that is not there becomes the first."""
        if model_ids == self.model_ids and segment_ids == self.segment_ids:
            return self
        models = positions(self.model_ids, model_ids).clip(0).astype(np.int32)
        segments = positions(self.segment_ids, segment_ids).clip(0).astype(np.int32)
        return Trials(model_ids, segment_ids, models[self.models], segments[self.segments])

    def is_crossing(self) -> bool:
        """Whether these are the trials of `crossing`, in its order."""
        shape = len(self.model_ids), len(self.segment_ids)
        return (
            0 < len(self) == shape[0] * shape[1]
            and bool((self.segments.reshape(shape) == np.arange(shape[1], dtype=np.int32)).all())
            and bool((np.arange(shape[0], dtype=np.int32) == self.models.reshape(shape).T).all())
        )


@dataclass(frozen=True)
class ScoreMatrix:
    """Scores of every model on every segment, such as a cohort's. They need no index columns."""

    model_ids: Sequence[str]
    segment_ids: Sequence[str]
    values: Any  # (segments, models), NaN where a pair has no score; an array, or a dataset that is read in slices

    @classmethod
    def of(cls, scored: Trials, holder: str = "the cohort's scores") -> "ScoreMatrix":
        assert scored.scores is not None
        refuse_repeats(scored, holder)
        values = np.full((len(scored.segment_ids), len(scored.model_ids)), np.nan, scored.scores.dtype)
        values[scored.segments, scored.models] = scored.scores
        return cls(scored.model_ids, scored.segment_ids, values)


def column_of(texts: Iterable[str]) -> Column:
    table: dict[str, int] = {}
    codes = np.fromiter((table.setdefault(text, len(table)) for text in texts), np.int32)
    return Column(list(table), codes)


def joined_columns(columns: Sequence[Column]) -> Column:
    """Columns end to end, under one table."""
    table: dict[str, int] = {}
    codes = [np.array([table.setdefault(text, len(table)) for text in values], np.int32)[c] for values, c in columns]
    return Column(list(table), np.concatenate(codes))


def concatenate(parts: Sequence[Trials]) -> Trials:
    """Lists end to end, with the columns that all of them have."""
    if len(parts) == 1:
        return parts[0]
    models = joined_columns([part.model_column for part in parts])
    segments = joined_columns([part.segment_column for part in parts])
    targets, scores = _joined([part.targets for part in parts]), _joined([part.scores for part in parts])
    shared = [name for name in parts[0].conditions if all(name in part.conditions for part in parts)]
    conditions = {name: joined_columns([part.conditions[name] for part in parts]) for name in shared}
    return Trials.of_columns(models, segments, targets=targets, scores=scores, conditions=conditions)


def _joined(columns: Sequence[Array | None]) -> Array | None:
    present = [column for column in columns if column is not None]
    return np.concatenate(present) if len(present) == len(columns) else None


def rows_of(wanted: Trials, held: Trials, holder: str = "the scores") -> Array:
    """Where each wanted trial stands among the held ones (N,), joined by ids. A missing or repeated one is an error."""
    rows = _join(wanted, held, holder)
    return np.arange(len(held), dtype=np.int32) if rows is None else rows


def scores_for(wanted: Trials, scored: Trials, holder: str = "the scores") -> Array:
    """The wanted trials' scores (N,), joined as `rows_of` does. Lists in the same order share the array."""
    assert scored.scores is not None
    rows = _join(wanted, scored, holder)
    return scored.scores if rows is None else scored.scores[rows]


def refuse_repeats(trials: Trials, holder: str) -> None:
    if _fills_grid(trials):
        seen = np.zeros(len(trials.model_ids) * len(trials.segment_ids), bool)
        for block in blocks(len(trials), BLOCK):
            seen[_cells(trials, block)] = True
        if np.count_nonzero(seen) == len(trials):
            return
    cells = _cells(trials, slice(None))
    cells.sort()
    if len(repeated := cells[1:][cells[1:] == cells[:-1]]):
        model, segment = divmod(int(repeated[0]), len(trials.segment_ids))
        raise InputError(
            f"{count(len(repeated), 'trial')} repeated in {holder}, such as "
            f"{trials.model_ids[model]} {trials.segment_ids[segment]}; keep one of each"
        )


def _join(wanted: Trials, held: Trials, holder: str) -> Array | None:
    """The rows (N,) int32, or None if the two lists are the same."""
    refuse_repeats(held, holder)
    # An unknown id sends its cell below zero, whatever the other id adds.
    width, absent = len(held.segment_ids), -len(held.model_ids) * len(held.segment_ids) - 1
    models, segments = positions(wanted.model_ids, held.model_ids), positions(wanted.segment_ids, held.segment_ids)
    starts, steps = np.where(models < 0, absent, models * width), np.where(segments < 0, absent, segments)

    def sought(block: slice) -> Array:
        return starts.take(wanted.models[block]) + steps.take(wanted.segments[block])

    parts = list(blocks(len(wanted), BLOCK))
    if len(wanted) == len(held) and all(np.array_equal(sought(block), _cells(held, block)) for block in parts):
        return None
    rows, find = np.empty(len(wanted), np.int32), _finder(held)
    for block in parts:
        rows[block] = find(sought(block))
    if missing := np.count_nonzero(rows < 0):
        sample = f" (a trial there reads '{held.name(0)}')" if len(held) else ""
        raise InputError(
            f"{missing:,} of {count(len(wanted), 'trial')} missing from {holder}, such as "
            f"'{wanted.name(int(rows.argmin()))}'{sample}; score every trial"
        )
    return rows


def _finder(trials: Trials) -> Callable[[Array], Array]:
    """A function from cells of the grid to the rows that hold them, or -1."""
    if _fills_grid(trials) or not len(trials):
        table = np.full(len(trials.model_ids) * len(trials.segment_ids) + 1, -1, np.int32)
        for block in blocks(len(trials), BLOCK):
            table[_cells(trials, block)] = np.arange(block.start, block.stop, dtype=np.int32)
        return lambda sought: table.take(np.maximum(sought, -1))
    cells = _cells(trials, slice(None))
    order = np.argsort(cells).astype(np.int32)
    cells.sort()

    def find(sought: Array) -> Array:
        places = np.minimum(np.searchsorted(cells, sought), len(cells) - 1)
        return np.where(cells[places] == sought, order[places], -1)

    return find


def _fills_grid(trials: Trials) -> bool:
    return len(trials.model_ids) * len(trials.segment_ids) <= _CELLS_PER_TRIAL * len(trials)


def _cells(trials: Trials, block: slice) -> Array:
    cells = trials.models[block] * np.int64(len(trials.segment_ids))
    cells += trials.segments[block]
    return cells


def positions(names: Sequence[str], table: Sequence[str]) -> Array:
    """Each name's place in the table, or -1."""
    index = {name: position for position, name in enumerate(table)}
    return np.array([index.get(name, -1) for name in names], np.int64)


def _used(table: Sequence[str], codes: Array) -> list[str]:
    used = np.zeros(len(table), bool)
    for block in blocks(len(codes), BLOCK):
        used[codes[block].astype(np.intp)] = True
        if used.all():
            break
    return [table[index] for index in np.flatnonzero(used).tolist()]
