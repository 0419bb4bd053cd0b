"""Writing HDF5 safely on a full disk.

The HDF5 library can crash, or report nothing, when a write fails as it closes an object. So it writes through a file
that keeps the failure to itself, and the error is raised from here.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py

_ARRAY_BYTES = 1 << 17  # a write this large comes straight from an array, and may fail at once


class _ForgivingFile(io.FileIO):
    failure: OSError | None = None
    closing = False

    def write(self, data: Any) -> int:
        remaining = memoryview(data).cast("B")
        size = len(remaining)
        try:
            while remaining and not self.failure:
                remaining = remaining[super().write(remaining) :]
        except OSError as error:
            self.failure = error
        if self.failure and size >= _ARRAY_BYTES and not self.closing:
            raise self.failure
        return size

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.failure = self.failure or error
            return 0


@contextmanager
def writing(path: Path) -> Iterator[h5py.File]:
    with _ForgivingFile(path, "w+") as raw:
        file = h5py.File(raw, "w", rdcc_nbytes=0, libver="v110")
        try:
            yield file
        finally:
            raw.closing = True
            file.close()
            if raw.failure:
                raise raw.failure
