"""Labelled stretches of time: NIST's RTTM and ALIZE's .lbl."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tradewind.arrays import Array
from tradewind.errors import InputError, UnusableItem
from tradewind.io.atomic import write_text
from tradewind.io.lists import read_text

_LATEST = 1e6  # seconds; anything later is a count of samples, or of HTK's 100 ns
_OTHER_RTTM_TYPES = frozenset(
    "SEGMENT NOSCORE NO_RT_METADATA LEXEME NON-LEX NON-SPEECH FILLER EDIT IP SU CB A/P SPKR-INFO".split()  # noqa: SIM905
)


class Turn(NamedTuple):
    """Seconds. In RTTM `end` is exclusive and `label` is a speaker; in a .lbl file `end` starts the last frame."""

    start: float
    end: float
    label: str
    channel: str = "1"


def read_rttm(path: Path) -> dict[str, list[Turn]]:
    """The SPEAKER lines: recording -> its turns in order of time."""
    turns: dict[str, list[Turn]] = {}
    for number, fields in _rows(path):
        if fields[0].upper() in _OTHER_RTTM_TYPES or (not turns and fields[0].lower() == "type"):
            continue
        times = _times(fields[3:5]) if fields[0].upper() == "SPEAKER" and len(fields) >= 8 else None
        if times is None:
            raise InputError(
                f"{path}, line {number}: expected 'SPEAKER recording channel start duration <NA> <NA> speaker ...', "
                "with times in seconds"
            )
        turns.setdefault(fields[1], []).append(Turn(times[0], round(sum(times), 9), fields[7], fields[2]))
    if not turns:
        raise InputError(f"{path} has no SPEAKER lines")
    return {name: sorted(found) for name, found in turns.items()}


def write_rttm(path: Path, turns: Mapping[str, Iterable[Turn]]) -> None:
    lines = (
        f"SPEAKER {name} {channel} {_seconds(start)} {_seconds(end - start)} <NA> <NA> {label} <NA> <NA>\n"
        for name, found in turns.items()
        for start, end, label, channel in found
    )
    write_text(path, "".join(lines))


def read_lbl(path: Path) -> list[Turn]:
    """`start end label` lines, in the file's order; there may be none. A fault raises UnusableItem."""
    if not path.is_file():
        raise UnusableItem(f"{path}: No such file")
    turns: list[Turn] = []
    for number, fields in _rows(path):
        if not turns and fields[0].lower() == "start":
            continue
        times = _times(fields[:2]) if len(fields) >= 3 else None
        if times is None or times[1] < times[0]:
            raise UnusableItem(f"{path}, line {number}: expected 'start end label', in seconds and in that order")
        turns.append(Turn(*times, fields[2]))
    return turns


def write_lbl(path: Path, runs: Array, period: float = 0.01, label: str = "speech") -> None:
    """From runs (N, 2) of frames, each a start and an exclusive stop."""
    lines = (f"{_seconds(start * period)} {_seconds((stop - 1) * period)} {label}\n" for start, stop in runs.tolist())
    write_text(path, "".join(lines))


def lbl_runs(turns: Iterable[Turn], period: float = 0.01) -> Array:
    """A .lbl file's turns as runs (N, 2) of frames with exclusive stops. The frame at a turn's end belongs to it."""
    return np.floor(_bounds(turns) / period + 1e-5).astype(np.int64) + np.array([0, 1])


def rttm_runs(turns: Iterable[Turn], period: float = 0.01) -> Array:
    """An RTTM file's turns as runs (N, 2) of frames with exclusive stops."""
    return np.rint(_bounds(turns) / period).astype(np.int64)


def _bounds(turns: Iterable[Turn]) -> Array:
    return np.array([turn[:2] for turn in turns], float).reshape(-1, 2)


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    rows = enumerate(map(str.split, read_text(path).split("\n")), 1)
    return ((number, fields) for number, fields in rows if fields and not fields[0].startswith(("#", ";")))


def _times(fields: list[str]) -> tuple[float, float] | None:
    try:
        first, second = map(float, fields)
    except ValueError:
        return None
    return (first, second) if 0 <= first < _LATEST and 0 <= second < _LATEST else None


def _seconds(time: float) -> str:
    return f"{time:.6f}".rstrip("0").rstrip(".")
