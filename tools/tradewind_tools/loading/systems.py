"""Loading a system, and telling the files that go with it apart."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tradewind.errors import InputError
from tradewind.io.header import Header, is_hdf5, read_header
from tradewind.io.models import load_model
from tradewind.live.system import Bundle, Enrolment
from tradewind.system.model import DEFAULT_SYSTEM, System

if TYPE_CHECKING:
    from tradewind.experiment.protocol import Protocol


def load_system(path: Path | None) -> tuple[System, Header]:
    """The default one if there is no path."""
    if path and (kind := read_header(path).kind) != System.kind:
        raise InputError(f"{path} is a file of kind '{kind}', not a system; `make system` writes WORK/NAME/system.h5")
    return load_model(path or DEFAULT_SYSTEM, System)


def load_system_or_bundle(path: Path | None) -> tuple[System | Bundle, Header]:
    return load_model(path, Bundle) if path and read_header(path).kind == Bundle.kind else load_system(path)


def load_bundle(path: Path | None) -> tuple[Bundle, Header]:
    """A bundle, or the live part of a system."""
    loaded, header = load_system_or_bundle(path)
    if isinstance(loaded, Bundle):
        return loaded, header
    if loaded.live is None:
        raise InputError(f"{path} cannot run live; ava, tchmm-live and neural systems can")
    return loaded.live, header


def recording_or_profile(path: Path) -> Path | Enrolment:
    if is_hdf5(path) and read_header(path).kind == Enrolment.kind:
        return Enrolment.load(path)
    refuse_our_files([path])
    return path


def refuse_our_files(recordings: Iterable[Path]) -> None:
    for path in filter(is_hdf5, recordings):
        kind = read_header(path).kind
        raise InputError(f"{path} is a file of kind '{kind}', where a recording is needed; see --help for its option")


def read_audio_protocol(folder: Path) -> "Protocol":
    """A protocol whose trials are to be scored from audio. Nothing is trained, so its background is not checked."""
    from tradewind.experiment.protocol import read_protocol

    protocol = read_protocol(folder)
    if not protocol.audio:
        raise InputError(f"{folder} has no audio.lst; a system scores recordings")
    replace(protocol, background={}, stage_lists={}).check()
    return protocol
