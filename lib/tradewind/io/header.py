"""What every HDF5 file says of itself, and the check that two files belong together."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from tradewind import __version__
from tradewind.errors import InputError
from tradewind.io.atomic import replacing
from tradewind.io.hdf5_output import writing
from tradewind.io.kinds import described, kind_of_file
from tradewind.io.overwriting import note_input

FORMAT_VERSION = 3
#: The entry of `depends` that says how the speech was found.
DETECTION = "speech detection"
_PRIVATE_KINDS = ("profile", "gallery")  # biometric data
_JSON_FIELDS = ("settings", "depends", "notes")


@dataclass(frozen=True)
class Header:
    """`depends` names what a file is bound to: "frontend" by its settings, and each model (such as "world") by its
    fingerprint. A model's file lists its own fingerprint too, and what is made from it inherits the entry.
    """

    kind: str = ""
    command: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    depends: Mapping[str, Any] = field(default_factory=dict)
    notes: Mapping[str, Any] = field(default_factory=dict)  # facts that bind nothing, such as the frame period
    skipped: Mapping[str, str] = field(default_factory=dict)  # id -> why it was left out
    source: str = ""  # where it was read from, for messages
    enrolments: Mapping[str, Sequence[str]] = field(default_factory=dict)  # model -> the segments that it was made of

    def require_match(self, other: "Header") -> None:
        """Refuse a file that is bound to another front end or model than this one is."""
        for name in sorted(self.depends.keys() & other.depends.keys()):
            ours, theirs = self.depends[name], other.depends[name]
            if ours != theirs:
                raise InputError(
                    f"{self.source} and {other.source} do not share one {name.replace('frontend', 'front end')} "
                    f"({'; '.join(_differences(ours, theirs, name))}). Remake one of them to match the other."
                )


def _differences(ours: Any, theirs: Any, name: str) -> Iterator[str]:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for key in ours | theirs:
            yield from _differences(ours.get(key), theirs.get(key), key)
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        for first, second in zip(ours, theirs, strict=True):
            yield from _differences(first, second, name)
    elif ours != theirs:
        yield f"{name}: {ours} against {theirs}"


@contextmanager
def creating(path: Path, header: Header) -> Iterator[h5py.File]:
    """A new file that appears only if the block succeeds. The header is written last, so `skipped` may grow."""
    command = header.command.encode(errors="backslashreplace").decode()  # a file's name need not be UTF-8
    with (
        replacing(path, private=header.kind in _PRIVATE_KINDS, kind=header.kind) as temporary,
        writing(temporary) as file,
    ):
        yield file
        file.attrs.update(kind=header.kind, format_version=FORMAT_VERSION, command=command)
        file.attrs["tradewind_version"] = __version__
        for name in _JSON_FIELDS:
            file.attrs[name] = json.dumps(getattr(header, name), default=str)
        if header.skipped:
            write_strings(file, "skipped/id", list(header.skipped))
            write_strings(file, "skipped/reason", list(header.skipped.values()))
        if enrolments := header.enrolments:
            write_strings(file, "enrolments/model", [model for model, own in enrolments.items() for _ in own])
            write_strings(file, "enrolments/segment", [segment for own in enrolments.values() for segment in own])


def open_file(path: Path, *kinds: str) -> tuple[h5py.File, Header]:
    """One of our files, of one of these kinds if any are named. Files are written once, so none is locked."""
    path.open("rb").close()  # the system's own words for a missing or unreadable file
    note_input(path)
    try:
        file = h5py.File(path, "r", locking=False, rdcc_nbytes=0)
    except OSError as error:
        if "truncated" in str(error):
            raise InputError(f"{path} is truncated; make it again") from None
        found = described(kind_of_file(path)) if path.is_file() else "a stream"
        needed = f", where {' or '.join(kinds)} is needed" if kinds else ""
        raise InputError(f"{path} is not an HDF5 file: it is {found}{needed}") from None
    if "format_version" not in file.attrs:
        raise InputError(f"{path} is an HDF5 file that Tradewind did not write")
    if file.attrs["format_version"] > FORMAT_VERSION:
        raise InputError(f"{path} has format version {file.attrs['format_version']}; upgrade Tradewind to read it")
    if kinds and file.attrs["kind"] not in kinds:
        raise InputError(f"{path} is a file of kind '{file.attrs['kind']}', where {' or '.join(kinds)} is needed")
    skipped = {}
    if "skipped" in file:
        skipped = dict(zip(read_strings(file, "skipped/id"), read_strings(file, "skipped/reason"), strict=True))
    enrolments: dict[str, list[str]] = {}
    if "enrolments" in file:
        for model, segment in zip(
            *(read_strings(file["enrolments"], key) for key in ("model", "segment")), strict=True
        ):
            enrolments.setdefault(model, []).append(segment)
    fields = {name: json.loads(file.attrs[name]) for name in _JSON_FIELDS}
    if detection := fields["notes"].pop("detection", None):  # where versions 1 and 2 kept it
        fields["depends"][DETECTION] = detection
    fields["enrolments"] = enrolments
    return file, Header(file.attrs["kind"], file.attrs["command"], skipped=skipped, source=str(path), **fields)


def read_header(path: Path, *kinds: str) -> Header:
    file, header = open_file(path, *kinds)
    file.close()
    return header


def recorded_enrolments(paths: Sequence[Path]) -> dict[str, Sequence[str]]:
    """model -> segments, of all these collections. Other toolkits' files, and ours before format 3, record none."""
    return {model: own for path in paths if is_hdf5_name(path) for model, own in read_header(path).enrolments.items()}


def read_dataset(path: Path, name: str) -> Any:
    with open_file(path)[0] as file:
        return file[name][()]


def is_hdf5(path: Path) -> bool:
    return is_hdf5_name(path) or (path.is_file() and h5py.is_hdf5(path))


def is_hdf5_name(path: Path) -> bool:
    return path.suffix.lower() in (".h5", ".hdf5")


def write_strings(group: h5py.Group, name: str, strings: Any) -> None:
    """Ids are data, never object names, where a slash would nest."""
    group.create_dataset(name, data=np.array(strings, object), dtype=h5py.string_dtype())


def read_strings(group: h5py.Group, name: str) -> list[str]:
    return [text.decode() for text in group[name][()]]
