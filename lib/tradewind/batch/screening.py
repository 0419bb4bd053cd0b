"""Checks before a job starts, so that everything unusable is reported at once and before any long work."""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

from tradewind.batch.workers import Workers
from tradewind.errors import NO_SPEECH, SKIPPED_EARLIER, InputError, Unusable, UnusableItem, count
from tradewind.recording import Recording

log = logging.getLogger(__name__)

Result = TypeVar("Result")
#: Any collection of features will do: a file, a folder, a dict. Reading one may raise UnusableItem.
Features: TypeAlias = Mapping[str, Recording]

_LARGEST = 1e9  # squares and their products must stay finite in float32


class Extent(NamedTuple):
    frames: int
    speech: int
    width: int


def present(ids: Iterable[str], collection: Collection[str], what: str, unusable: Unusable) -> list[str]:
    """The distinct ids that the collection has. The rest are unusable, for its own reason if it skipped them."""
    wanted = list(dict.fromkeys(ids))
    skipped: Mapping[str, str] = getattr(collection, "skipped", {})
    found = []
    for name in wanted:
        if name in collection:
            found.append(name)
        else:
            unusable.reasons[name] = SKIPPED_EARLIER + skipped[name] if name in skipped else f"not in the {what}"
    if len(wanted) > 3 and not found and not skipped.keys() & wanted:
        raise InputError(
            f"none of the {count(len(wanted), 'id')} listed is in the {what}: the list has ids like {wanted[0]!r} and "
            f"the {what} like {next(iter(collection), '')!r}. Use one naming on both sides."
        )
    return found


def present_groups(
    groups: Mapping[str, Iterable[str]], collection: Collection[str], what: str, unusable: Unusable
) -> dict[str, list[str]]:
    """Each group's members that the collection has. A group that is left with none is dropped."""
    found = set(present((name for members in groups.values() for name in members), collection, what, unusable))
    kept = {group: [name for name in members if name in found] for group, members in groups.items()}
    return {group: members for group, members in kept.items() if members}


def screen(
    features: Features,
    ids: Iterable[str],
    workers: Workers,
    unusable: Unusable,
    dimension: int | None = None,
    need_speech: bool = True,
) -> dict[str, Extent]:
    """The size of each usable recording. Missing, non-finite and speechless ones go to `unusable`, to be settled."""
    found = present(ids, features, "features", unusable)
    extents = dict(workers.each(partial(_extent, features, need_speech), found, unusable, "checking", unit=32))
    for name, extent in extents.items():
        dimension = dimension or extent.width
        if extent.width != dimension:
            raise InputError(
                f"the features of {name} have {extent.width} columns where {dimension} are expected; "
                "make all features, and those of the world, with the same front end"
            )
    return extents


def checked(features: Features, name: str) -> Recording:
    """One recording, which must have frames and only finite values."""
    recording = features[name]
    if not recording.frames.size:
        raise UnusableItem("has no frames")
    if not (recording.frames.min() > -_LARGEST and recording.frames.max() < _LARGEST):
        frame = (abs(recording.frames) < _LARGEST).all(axis=1).argmin()
        raise UnusableItem(f"frame {frame} has a NaN, infinite or absurdly large value")
    return recording


def _extent(features: Features, need_speech: bool, name: str) -> Extent:
    recording = checked(features, name)
    if need_speech and not recording.speech.any():
        raise UnusableItem(NO_SPEECH)
    return Extent(len(recording.frames), int(recording.speech.sum()), recording.frames.shape[1])


def warning_of_no_speech(
    results: Iterable[tuple[str, Result]], has_speech: Callable[[Result], Any]
) -> Iterator[tuple[str, Result]]:
    """The same (id, result) pairs. After the last, one warning names those without speech."""
    speechless = []
    for name, result in results:
        if not has_speech(result):
            speechless.append(name)
        yield name, result
    if speechless:
        log.warning("no speech in %s: %s", count(len(speechless), "recording"), ", ".join(speechless))
