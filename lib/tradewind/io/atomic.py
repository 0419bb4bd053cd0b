"""Outputs appear whole or not at all, so that Make can trust any file that exists."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary name to write to; it becomes `path` if the block succeeds, and is removed if not."""
    if path.is_dir():
        raise IsADirectoryError(21, "Is a folder, where a file is to be written", str(path))
    if path.exists() and not path.is_file():  # a device or a pipe must not be renamed over
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    # Random, because processes on different nodes can share a PID.
    temporary = path.with_name(f".{path.name[:100]}.{os.urandom(6).hex()}.tmp")
    try:
        yield temporary
        temporary.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, str(temporary)):
            raise OSError(error.errno, os.strerror(error.errno), str(path)) from error
        raise
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def write_if_changed(path: Path, text: str) -> None:
    """Leave a file that already holds this text alone, so that Make does not redo what depends on it."""
    if not path.is_file() or path.read_bytes() != text.encode():
        write_text(path, text)
