"""Speakers' support vector machines."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tradewind.arrays import Array
from tradewind.io.collection import Collection, write_collection
from tradewind.io.header import Header


class MachineFiles(Collection[Array]):
    """id -> the hyperplane [v, b] (W + 1,), on which a test x scores v . x - b."""

    def __init__(self, paths: Sequence[Path]) -> None:
        super().__init__(paths, "svms")

    def __getitem__(self, name: str) -> Array:
        return self.arrays(name)["plane"]

    def matrix(self, ids: Sequence[str]) -> Array:
        return self.rows(ids, "plane")


def write_machines(path: Path, header: Header, planes: Iterable[tuple[str, Array]]) -> int:
    items = ((name, {"plane": plane.astype(np.float32, copy=False)}) for name, plane in planes)
    return write_collection(path, replace(header, kind="svms"), items)
