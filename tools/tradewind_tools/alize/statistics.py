"""ALIZE's matrices of statistics, N and the uncentred F. They are written row by row and mapped when read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tradewind.arrays import Array
from tradewind.batch.screening import screen
from tradewind.factors.statistics import Centred
from tradewind.gmm.density import Gaussians
from tradewind.gmm.model import Gmm
from tradewind.io.foreign.alize_models import read_matrix, write_rows
from tradewind_tools.alize.experiment import Experiment, flattened

Lines = Sequence[Sequence[str]]

#: What a row stands for -> the keys that name N and F, with their defaults.
_NAMES = {
    "line": {"nullOrderStatSpeaker": "N", "firstOrderStatSpeaker": "F_X"},
    "file": {"nullOrderStatSession": "N_h", "firstOrderStatSession": "F_X_h"},
}


@dataclass(frozen=True, eq=False)
class StoredRows(Mapping[str, Centred]):
    """A row's number, as text -> its statistics."""

    world: Gmm
    counts: Array  # (rows, C)
    first: Array  # (rows, C D)

    def __getitem__(self, row: str) -> Centred:
        counts, first = self.counts[int(row)], self.first[int(row)]
        return Centred.of(self.world, counts.copy(), first.reshape(self.world.means.shape))

    def __iter__(self) -> Iterator[str]:
        return map(str, range(len(self)))

    def __len__(self) -> int:
        return len(self.counts)


def compute_jfa_stats(experiment: Experiment) -> None:
    lines = experiment.lines("ndxFilename")
    if experiment.config.choice("computeStatMode", ("JFA", "ivector"), "JFA") == "JFA":
        _collect_sessions(experiment, lines)
    else:
        _collect(experiment, "line", lines)
    experiment.report(len(lines), "line", "of statistics written")


def line_statistics(experiment: Experiment, lines: Lines, with_sessions: bool = False) -> StoredRows:
    """A row for each line. With `loadAccs` they are read; otherwise they are computed and saved."""
    if experiment.config.flag("loadAccs"):
        return _load(experiment, "line", len(lines))
    return _collect_sessions(experiment, lines)[0] if with_sessions else _collect(experiment, "line", lines)


def session_statistics(experiment: Experiment, lines: Lines) -> tuple[StoredRows, Lines]:
    """A row for each file, read or computed likewise, and the rows of each line."""
    spans = _spans(lines)
    stored = experiment.config.flag("loadAccs")
    rows = _load(experiment, "file", spans[-1].stop) if stored else _collect_sessions(experiment, lines)[1]
    return rows, [list(map(str, range(span.start, span.stop))) for span in spans]


def _spans(lines: Lines) -> list[slice]:
    stops = np.cumsum([len(line) for line in lines]).tolist()
    return [slice(stop - len(line), stop) for line, stop in zip(lines, stops, strict=True)]


def _collect_sessions(experiment: Experiment, lines: Lines) -> tuple[StoredRows, StoredRows]:
    files = _collect(experiment, "file", [[name] for line in lines for name in line])
    sums = ((files.counts[span].sum(axis=0), files.first[span].sum(axis=0)) for span in _spans(lines))
    return _save(experiment, "line", sums), files


def _collect(experiment: Experiment, unit: str, lines: Lines) -> StoredRows:
    features, world = experiment.features(flattened(lines)), experiment.world
    usable = screen(features, features, experiment.workers, experiment.unusable, world.dimension)
    experiment.settle()
    experiment.require(usable)
    gaussians = Gaussians.exact(world)

    def row(line: Sequence[str]) -> tuple[Array, Array]:
        found = gaussians.statistics((features[name].speech_frames for name in line if name in usable), second=False)
        return found.counts, found.first

    return _save(experiment, unit, experiment.workers.map(row, lines, "statistics"))


def _save(experiment: Experiment, unit: str, rows: Iterable[tuple[Array, Array]]) -> StoredRows:
    paths = [experiment.matrix_path(experiment.config.text(*named), "save") for named in _NAMES[unit].items()]
    counts, layout = [], experiment.matrix_format("save")

    def first_rows() -> Iterator[Array]:
        for row_counts, first in rows:
            counts.append(row_counts.copy())  # a view would keep all of its row's statistics alive
            yield first

    write_rows(paths[1], first_rows(), layout)
    write_rows(paths[0], counts, layout)
    return StoredRows(experiment.world, *(read_matrix(path, layout) for path in paths))


def _load(experiment: Experiment, unit: str, rows: int) -> StoredRows:
    counts, first = (experiment.config.text(*named) for named in _NAMES[unit].items())
    world, load = experiment.world, experiment.load_matrix
    return StoredRows(world, load(counts, rows, world.components), load(first, rows, world.means.size))
