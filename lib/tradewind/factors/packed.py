"""Stacks of symmetric matrices, each a row of R(R + 1)/2 values in LAPACK's rectangular full packed form.

Rows combine by matrix product at half the cost of full matrices, and LAPACK factorises them where they lie. It is
called through ctypes because SciPy's own wrappers hold the GIL.
"""

import ctypes
from collections.abc import Callable
from functools import cache

import numpy as np

from tradewind.arrays import Array

_LAYOUT = (b"N", b"L")
_ONE = {np.dtype(real): ctypes.byref(real(1)) for real in (ctypes.c_float, ctypes.c_double)}


def size(rank: int) -> int:
    return rank * (rank + 1) // 2


def unpack(row: Array, rank: int) -> Array:
    """The full float64 matrix (R, R)."""
    row, lower, order = np.ascontiguousarray(row, np.float64), np.zeros((rank, rank), order="F"), _integer(rank)
    _routine("tfttr", row.dtype)(*_LAYOUT, order, _address(row), _address(lower), order, _integer(0))
    return lower + np.tril(lower, -1).T


@cache
def diagonal(rank: int) -> Array:
    """Where in a row the diagonal lies (R,)."""
    return unpack(np.arange(size(rank)), rank).diagonal().astype(np.intp)


def add_squares(row: Array, vectors: Array) -> None:
    """row += X'X, for vectors X (K, R)."""
    vectors, one = np.ascontiguousarray(vectors, row.dtype), _ONE[row.dtype]
    terms, rank = map(_integer, vectors.shape)
    _routine("sfrk", row.dtype)(*_LAYOUT, b"N", rank, terms, one, _address(vectors), rank, one, _address(row))


def solve(row: Array, vectors: Array) -> bool:
    """Overwrite a matrix with its Cholesky factor, and each of the vectors (K, R) with its solution.

    Both must be contiguous and of one type. Returns false, with the vectors untouched, if it is not positive definite.
    """
    (terms, rank), matrix, failure = map(_integer, vectors.shape), _address(row), ctypes.c_int()
    _routine("pftrf", row.dtype)(*_LAYOUT, rank, matrix, ctypes.byref(failure))
    if not failure:
        _routine("pftrs", row.dtype)(*_LAYOUT, rank, terms, matrix, _address(vectors), rank, ctypes.byref(failure))
    return not failure


def invert(factor: Array, rank: int) -> None:
    """Overwrite the factor that `solve` left with the inverse of its matrix."""
    _routine("pftri", factor.dtype)(*_LAYOUT, _integer(rank), _address(factor), _integer(0))


def _address(array: Array) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


def _integer(value: int) -> object:
    return ctypes.byref(ctypes.c_int(value))


@cache
def _routine(name: str, dtype: np.dtype) -> Callable[..., None]:
    from scipy.linalg import cython_lapack  # slow to load, and tools import these models without using them

    capsule = cython_lapack.__pyx_capi__[{"f": "s", "d": "d"}[dtype.char] + name]
    label = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
    address = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    return ctypes.CFUNCTYPE(None)(address(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, label(capsule)))
