"""Trials as two id tables and two int32 columns, in the user's order."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from tradewind.arrays import Array
from tradewind.errors import InputError, count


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
        return cls(models.values, segments.values, models.codes, segments.codes, labels)

    @classmethod
    def crossing(cls, model_ids: Sequence[str], segment_ids: Sequence[str]) -> "Trials":
        """Every model against every segment, model by model."""
        models, segments = np.arange(len(model_ids), dtype=np.int32), np.arange(len(segment_ids), dtype=np.int32)
        return cls(model_ids, segment_ids, np.repeat(models, len(segments)), np.tile(segments, len(models)))

    def __len__(self) -> int:
        return len(self.models)

    def name(self, row: int) -> str:
        return f"{self.model_ids[self.models[row]]} {self.segment_ids[self.segments[row]]}"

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
        return has_model[self.models] & has_segment[self.segments]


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
    models = joined_columns([Column(part.model_ids, part.models) for part in parts])
    segments = joined_columns([Column(part.segment_ids, part.segments) for part in parts])
    targets, scores = _joined([part.targets for part in parts]), _joined([part.scores for part in parts])
    shared = [name for name in parts[0].conditions if all(name in part.conditions for part in parts)]
    conditions = {name: joined_columns([part.conditions[name] for part in parts]) for name in shared}
    return Trials(models.values, segments.values, models.codes, segments.codes, targets, scores, conditions)


def _joined(columns: Sequence[Array | None]) -> Array | None:
    present = [column for column in columns if column is not None]
    return np.concatenate(present) if len(present) == len(columns) else None


def groups(codes: Array) -> Iterator[tuple[int, Array]]:
    """Each distinct code with the rows that hold it."""
    order = np.argsort(codes, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1) if len(codes) else ():
        yield int(codes[rows[0]]), rows


def rows_of(wanted: Trials, held: Trials, holder: str = "the scores") -> Array:
    """Where each wanted trial stands among the held ones (N,), joined by ids. A missing or repeated one is an error."""
    models = _positions(wanted.model_ids, held.model_ids)[wanted.models]
    segments = _positions(wanted.segment_ids, held.segment_ids)[wanted.segments]
    width = np.int64(len(held.segment_ids))
    keys = held.models * width + held.segments
    order = np.argsort(keys)
    keys = keys[order]
    if len(repeated := order[1:][keys[1:] == keys[:-1]]):
        raise InputError(
            f"{count(len(repeated), 'trial')} repeated in {holder}, such as {held.name(repeated[0])}; keep one of each"
        )
    sought = np.where((models < 0) | (segments < 0), -1, models * width + segments)
    places = np.minimum(np.searchsorted(keys, sought), len(keys) - 1)
    if len(missing := np.flatnonzero(keys[places] != sought)):
        raise InputError(
            f"{len(missing):,} of {count(len(wanted), 'trial')} missing from {holder}, such as "
            f"'{wanted.name(missing[0])}' (a trial there reads '{held.name(0)}'); score every trial"
        )
    return order[places]


def _positions(names: Sequence[str], table: Sequence[str]) -> Array:
    index = {name: position for position, name in enumerate(table)}
    return np.array([index.get(name, -1) for name in names], np.int32)


def _used(table: Sequence[str], codes: Array) -> list[str]:
    used = np.zeros(len(table), bool)
    used[codes] = True
    return [table[index] for index in np.flatnonzero(used).tolist()]
