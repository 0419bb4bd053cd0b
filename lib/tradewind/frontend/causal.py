"""The speech detector for live use: it sees no future, and forgets.

Energy alone takes a fan that starts, or a beep, for speech. So speech must also keep finding new spectral shapes,
which noise, hum and tones do only for the few frames in which they start or stop, however their level moves.
"""

import numpy as np

from tradewind.arrays import Array
from tradewind.frontend.settings import Detection
from tradewind.frontend.stream import Stage
from tradewind.jit import kernel

_CEPSTRA = 8  # the broad shape; higher cepstra of noise wander as much as those of speech
_NEAREST, _FURTHEST = 3, 50  # the earlier frames that a shape is compared with; nearer ones share its samples
_RECENT, _NEW_IN_RECENT = 25, 6  # so one abrupt change passes for speech for about 25 frames at most


def causal_stage(settings: Detection, energy_column: int) -> Stage:
    """Unnormalised cepstra and log energy (T, D) -> speech (T,), from each frame and `settings.memory` before it."""

    def compute(rows: Array, wanted: slice) -> Array:
        columns = np.flatnonzero(np.arange(rows.shape[1]) != energy_column)[:_CEPSTRA]
        cepstra, energy = rows.take(columns, axis=1), np.ascontiguousarray(rows[:, energy_column])
        speech = np.zeros(wanted.stop, bool)
        _detect(
            cepstra,
            energy,
            wanted.start,
            settings.memory - _RECENT,
            settings.min_range_nats,
            settings.new_shape,
            speech,
        )
        return speech[wanted]

    return Stage(compute, settings.memory, 0)


@kernel
def _detect(
    cepstra: Array, energy: Array, first: int, floor_memory: int, margin: float, far: float, speech: Array
) -> None:
    """A frame is speech if it is well above the recent floor, and enough such frames of late had a new shape."""
    new = np.zeros(len(speech), np.int32)
    for frame in range(max(0, first - _RECENT), len(speech)):
        floor = energy[frame]
        for earlier in range(max(0, frame - floor_memory), frame):
            floor = min(floor, energy[earlier])
        if energy[frame] > floor + margin:
            new[frame] = _has_new_shape(cepstra, frame, far)
            speech[frame] = new[max(0, frame + 1 - _RECENT) : frame + 1].sum() >= _NEW_IN_RECENT


@kernel
def _has_new_shape(cepstra: Array, frame: int, far: float) -> bool:
    """Whether the mean of this frame and the last is far from that of every earlier pair."""
    for earlier in range(frame - _NEAREST, max(0, frame - _FURTHEST - 1), -1):
        distance = 0.0
        for column in range(cepstra.shape[1]):
            now = cepstra[frame, column] + cepstra[frame - 1, column]
            distance += ((now - cepstra[earlier, column] - cepstra[earlier - 1, column]) / 2) ** 2
        if distance <= far:
            return False
    return frame > _NEAREST
