"""Feature warping (Pelecanos and Sridharan): each value becomes the normal quantile of its rank in a window."""

import numpy as np
from scipy.special import ndtri

from tradewind.arrays import Array
from tradewind.jit import kernel


def warp(rows: Array, wanted: slice, left: int, right: int) -> Array:
    """Warped rows[wanted], (T, D). Ties take their middle rank, so a constant column becomes zero."""
    shares = np.empty((rows.shape[1], wanted.stop - wanted.start), np.float32)
    _rank_shares(np.ascontiguousarray(rows.T), wanted.start, left, right, shares)
    return np.ascontiguousarray(ndtri(shares).T, rows.dtype)


@kernel
def _rank_shares(columns: Array, first: int, left: int, right: int, shares: Array) -> None:
    for column in range(len(columns)):
        for index in range(shares.shape[1]):
            time = first + index
            value = columns[column, time]
            window = columns[column, max(0, time - left) : time + right + 1]
            twice_rank = 0
            for other in range(len(window)):
                twice_rank += (window[other] < value) + (window[other] <= value)
            shares[column, index] = twice_rank / (2 * len(window))
