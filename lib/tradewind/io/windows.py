"""Window scores. Trial i owns score[offsets[i]:offsets[i + 1]]; a window without a decision is NaN."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np

from tradewind.arrays import Array
from tradewind.errors import InputError
from tradewind.io.header import (
    Header,
    creating,
    is_hdf5_name,
    open_file,
    read_dataset,
    read_header,
    read_strings,
    write_strings,
)
from tradewind.scores.trials import Trials, column_of
from tradewind.scores.windows import WindowLayout, WindowScores


def write_windows(
    path: Path,
    header: Header,
    layout: WindowLayout,
    trials: Trials,
    counts: Array,
    results: Iterable[tuple[Array, Array, Array]],
    fill: float | None = None,
    places: Array | None = None,
) -> None:
    """Write results as they come: trial rows (S,), recording scores (S,) and window scores (S, W).

    `counts` (N,) is each trial's number of windows. A recording with no score gets `fill`, or else NaN.
    """
    offsets = np.concatenate(([0], np.cumsum(counts, dtype=np.int64)))
    whole = np.full(len(trials), np.nan, np.float32)
    with creating(path, replace(header, kind="windows")) as file:
        file.attrs.update(vars(layout))
        write_strings(file, "model", np.array(trials.model_ids, object)[trials.models])
        write_strings(file, "segment", np.array(trials.segment_ids, object)[trials.segments])
        file["offsets"] = offsets
        if places is not None:
            file["place"] = places
        dataset = file.create_dataset("score", (offsets[-1],), np.float32)
        for rows, scores, windows in results:
            whole[rows] = scores
            for row, values in zip(rows, windows if windows.size else (), strict=False):
                dataset[offsets[row] : offsets[row + 1]] = values
        file["recording_score"] = whole if fill is None else np.nan_to_num(whole, nan=fill)


def holds_windows(path: Path) -> bool:
    return is_hdf5_name(path) and read_header(path).kind == "windows"


def read_windows(path: Path) -> WindowScores:
    file, _ = open_file(path, "windows")
    with file:
        layout = WindowLayout(int(file.attrs["window"]), int(file.attrs["hop"]), float(file.attrs["frame_period"]))
        return WindowScores(read_window_trials(file), file["offsets"][()], file["score"][()], layout)


def read_window_trials(file: h5py.File) -> Trials:
    models, segments = column_of(read_strings(file, "model")), column_of(read_strings(file, "segment"))
    return Trials.of_columns(models, segments, scores=file["recording_score"][()])


def merge_windows(output: Path, header: Header, paths: Sequence[Path], scored: Trials, rows: Array) -> None:
    """Write the windows of trials that stand at `rows` (N,) of the files end to end, holding one file at a time."""
    counts = [np.diff(read_dataset(path, "offsets")) for path in paths]
    starts = np.cumsum([0, *map(len, counts)])
    layout = read_windows(paths[0]).layout

    def results() -> Iterator[tuple[Array, Array, Array]]:
        assert scored.scores is not None
        for path, start, stop in zip(paths, starts, starts[1:], strict=False):
            part = read_windows(path)
            if part.layout != layout:
                raise InputError(f"{path} and {paths[0]} differ in window or hop; score them with the same settings")
            for trial in np.flatnonzero((rows >= start) & (rows < stop)):
                yield np.array([trial]), scored.scores[[trial]], part.of_row(rows[trial] - start)[None]

    write_windows(output, header, layout, scored, np.concatenate(counts)[rows], results())
