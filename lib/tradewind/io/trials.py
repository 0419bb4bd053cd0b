"""Trials and scores: HDF5 when the name ends in .h5, and text otherwise."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np

from tradewind.arrays import Array
from tradewind.errors import InputError
from tradewind.io.atomic import replacing
from tradewind.io.header import Header, creating, is_hdf5_name, open_file, read_strings, write_strings
from tradewind.io.windows import read_window_trials
from tradewind.scores.trials import Column, Trials, concatenate


def read_trials(path: Path) -> Trials:
    """A trial list or key."""
    return _read(path, scored=False)


def read_scores(paths: Sequence[Path]) -> Trials:
    """Score files end to end. A window file gives its whole-recording scores."""
    return concatenate([_read(path, scored=True) for path in paths])


def write_trials(
    path: Path | None,
    trials: Trials,
    header: Header | None = None,
    places: Array | None = None,
    keep_unchanged: bool = False,
) -> None:
    """Write scores, or a list if there are none; None is standard output.

    `places` (N,) gives a shard's rows in the whole list, for merging. `keep_unchanged` leaves equal text untouched.
    """
    if trials.scores is not None and not np.isfinite(trials.scores).all():
        row = int(np.isfinite(trials.scores).argmin())
        raise InputError(f"the score of trial {trials.name(row)} is not finite, so nothing was written")
    if path is not None and is_hdf5_name(path):
        with creating(path, replace(header or Header(), kind="trials" if trials.scores is None else "scores")) as file:
            _store(file, trials, places)
        return
    from tradewind.io.trial_text import write_trial_text  # only text pays for Arrow

    if path is None:
        write_trial_text(sys.stdout.buffer, trials)
    else:
        with replacing(path, keep_unchanged) as temporary, temporary.open("wb") as text:
            write_trial_text(text, trials)


def _store(file: h5py.File, trials: Trials, places: Array | None) -> None:
    write_strings(file, "model_ids", trials.model_ids)
    write_strings(file, "segment_ids", trials.segment_ids)
    file["model"], file["segment"] = trials.models, trials.segments
    if places is not None:
        file["place"] = places
    if trials.scores is not None:
        file["score"] = trials.scores.astype(np.float32, copy=False)
        return
    if trials.targets is not None:
        file["target"] = trials.targets.view(np.uint8)
    write_strings(file, "condition_names", list(trials.conditions))
    for index, (values, codes) in enumerate(trials.conditions.values()):
        write_strings(file, f"conditions/{index}/values", values)
        file[f"conditions/{index}/codes"] = codes


def _read(path: Path, scored: bool) -> Trials:
    if not is_hdf5_name(path):
        from tradewind.io.trial_text import read_trial_text

        return read_trial_text(path, scored)
    file, header = open_file(path, *(("scores", "windows") if scored else ("trials", "scores")))
    with file:
        if header.kind == "windows":
            return read_window_trials(file)
        names = read_strings(file, "condition_names") if "condition_names" in file else []
        return Trials(
            read_strings(file, "model_ids"),
            read_strings(file, "segment_ids"),
            file["model"][()],
            file["segment"][()],
            file["target"][()].view(bool) if "target" in file else None,
            file["score"][()] if scored else None,
            {
                name: Column(read_strings(file, f"conditions/{index}/values"), file[f"conditions/{index}/codes"][()])
                for index, name in enumerate(names)
            },
        )
