"""One vector for each id: i-vectors, supervectors, or another toolkit's embeddings."""

import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tradewind.arrays import Array
from tradewind.errors import InputError
from tradewind.io.atomic import replacing
from tradewind.io.collection import Collection, write_collection
from tradewind.io.foreign.kaldi import KaldiArrays
from tradewind.io.header import Header, is_hdf5_name


class _Stored(Collection[Array]):
    def __getitem__(self, name: str) -> Array:
        return self.arrays(name)["vector"]


class Vectors(Mapping[str, Array]):
    """id -> vector (D,). Our HDF5 files are read on demand; other formats are loaded whole."""

    def __init__(self, paths: Sequence[Path]) -> None:
        ours = [path for path in paths if is_hdf5_name(path)]
        self._stored = _Stored(ours, "vectors") if ours else None
        self._loaded: dict[str, Array] = {}
        self.header = self._stored.header if self._stored is not None else Header("vectors", source=str(paths[0]))
        self.skipped = self.header.skipped
        self.dimension = len(next(iter(self.values()), ()))
        for path in paths:
            for name, vector in () if path in ours else _read_foreign(path):
                self._add(path, name, vector)

    def _add(self, path: Path, name: str, vector: Array) -> None:
        if name in self:
            raise InputError(f"{path}: {name} has a vector already; give each id once")
        if vector.dtype.kind not in "fiu" or not vector.size or max(vector.shape, default=0) != vector.size:
            raise InputError(f"{path}: {name} is {vector.dtype} of shape {vector.shape}, not one vector of numbers")
        self.dimension = self.dimension or vector.size
        if vector.size != self.dimension:
            raise InputError(f"{path}: {name} has {vector.size} dimensions, where the others have {self.dimension}")
        self._loaded[name] = vector.reshape(-1)

    def matrix(self, ids: Sequence[str]) -> Array:
        """The vectors of these ids, stacked (len(ids), D)."""
        if self._stored and not self._loaded:
            return self._stored.rows(ids, "vector")
        return np.array([self[name] for name in ids]).reshape(len(ids), self.dimension)

    def __getitem__(self, name: str) -> Array:
        return self._loaded[name] if self._stored is None or name in self._loaded else self._stored[name]

    def __contains__(self, name: object) -> bool:
        return name in self._loaded or (self._stored is not None and name in self._stored)

    def __iter__(self) -> Iterator[str]:
        yield from self._stored or ()
        yield from self._loaded

    def __len__(self) -> int:
        return len(self._stored or ()) + len(self._loaded)


def open_vectors(paths: Sequence[Path]) -> Vectors:
    """Files named .h5 or .npz, and Kaldi's archives and scripts, as one mapping."""
    return Vectors(paths)


def write_vectors(path: Path, header: Header, vectors: Iterable[tuple[str, Array]]) -> int:
    """Write (id, vector) as float32 and return their number: to .npz if so named, else streamed to HDF5."""
    singles = ((name, vector.astype(np.float32, copy=False)) for name, vector in vectors)
    if path.suffix.lower() == ".npz":
        held = dict(singles)
        with replacing(path) as temporary, temporary.open("wb") as file:
            np.savez(file, ids=np.array(list(held)), vectors=np.array(list(held.values())))
        return len(held)
    if not is_hdf5_name(path):
        raise InputError(f"{path}: vectors are written as .h5 or .npz; ConvertFile makes Kaldi archives from those")
    return write_collection(path, replace(header, kind="vectors"), ((name, {"vector": v}) for name, v in singles))


def _read_foreign(path: Path) -> Iterable[tuple[str, Array]]:
    if path.suffix.lower() == ".npz":
        return _read_npz(path)
    archive = KaldiArrays([path])
    return zip(archive, archive.read(archive), strict=True)


def _read_npz(path: Path) -> Iterable[tuple[str, Array]]:
    """Either an array of ids beside a matrix, under any names, or one array for each id."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            arrays = {name: np.asarray(array) for name, array in archive.items()}
    except (ValueError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is not an npz file of numbers and strings ({error}); save it again") from None
    texts = [array for array in arrays.values() if array.dtype.kind in "US"]
    if not texts:
        return arrays.items()
    matrices = [array for array in arrays.values() if array.dtype.kind == "f" and array.ndim > 1]
    ids = arrays.get("ids", texts[0])
    if (len(texts) > 1 and "ids" not in arrays) or len(matrices) != 1 or ids.shape != matrices[0].shape[:1]:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in list(arrays.items())[:5])
        raise InputError(
            f"{path} holds {shapes}; expected `ids` (N,) beside `vectors` (N, D), or one array for each id"
        )
    return zip(
        np.strings.decode(ids, errors="replace").tolist() if ids.dtype.kind == "S" else map(str, ids),
        matrices[0],
        strict=True,
    )
