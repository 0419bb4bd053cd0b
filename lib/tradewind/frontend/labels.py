"""Speech labels as masks and as runs, and their smoothing."""

import numpy as np

from tradewind.arrays import Array
from tradewind.frontend.settings import Smoothing


def runs_of(mask: Array) -> Array:
    """Start and exclusive stop of each run of selected frames: (runs, 2)."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def mask_of(runs: Array, frames: int) -> Array:
    """The mask (frames,) that selects these runs, which may overlap or overrun."""
    mask = np.zeros(frames, bool)
    for start, stop in runs:
        mask[max(start, 0) : max(stop, 0)] = True
    return mask


def smooth(mask: Array, settings: Smoothing) -> Array:
    """Morphological closing, then opening: fill short pauses between speech, then drop short speech."""
    pauses = runs_of(mask).ravel()[1:-1].reshape(-1, 2)
    runs = runs_of(mask | mask_of(pauses[pauses[:, 1] - pauses[:, 0] < settings.min_gap], len(mask)))
    return mask_of(runs[runs[:, 1] - runs[:, 0] >= settings.min_run], len(mask))


def without_overlap(mask: Array, other_side: Array) -> Array:
    """The frames of `mask` in which the other side of the call is not speaking."""
    return mask & ~mask_of(runs_of(other_side), len(mask))
