"""Column selection, mean and variance normalisation, and feature warping."""

import re
from functools import partial

import numpy as np

from tradewind.arrays import Array, range_sums
from tradewind.errors import InputError
from tradewind.frontend.settings import Normalisation
from tradewind.frontend.stream import Stage, run_stages
from tradewind.recording import Recording

_VARIANCE_FLOOR = 1e-8  # a constant column becomes zero rather than NaN


def normalise(recording: Recording, settings: Normalisation) -> Recording:
    """The recording with its chosen columns normalised, and its labels unchanged."""
    stages = normalisation_stages(settings, recording.frames.shape[1], recording.speech)
    return Recording(run_stages(stages, recording.frames), recording.speech)


def normalisation_stages(settings: Normalisation, width: int, speech: Array | None = None) -> list[Stage]:
    """The stages for frames `width` wide. Only whole-file statistics heed `speech`; windows use all their frames."""
    stages = []
    if settings.columns is not None:
        columns = parse_columns(settings.columns, width)
        stages.append(Stage(lambda rows, wanted: rows[wanted].take(columns, axis=1)))
    right = 0 if settings.causal else settings.window // 2
    left = settings.window - 1 - right
    if settings.method == "file":
        stages.append(Stage(partial(_by_file, speech=speech, variance=settings.variance), None, None))
    elif settings.method == "sliding":
        stages.append(Stage(partial(_by_window, left=left, right=right, variance=settings.variance), left, right))
    elif settings.method == "warp":
        from tradewind.frontend.warping import warp  # only warping pays for numba

        stages.append(Stage(partial(warp, left=left, right=right), left, right))
    return stages


def parse_columns(text: str, width: int) -> Array:
    """The sorted set of columns that a text such as '0-18,20-50' names."""
    columns: set[int] = set()
    for part in text.replace(" ", "").split(","):
        match = re.fullmatch(r"(\d+)(?:-(\d+))?", part)
        if not match or int(match[1]) > (last := int(match[2] or match[1])):
            raise InputError(f"columns are {text!r}; write indices and rising ranges, such as 0-18,20-50")
        if last >= width:
            raise InputError(f"columns {text} reach past the features, whose columns are 0-{width - 1}")
        columns.update(range(int(match[1]), last + 1))
    return np.array(sorted(columns))


def mean_and_deviation(frames: Array) -> tuple[Array, Array]:
    """Mean and floored population deviation (D,) of frames (T, D), in float64."""
    centred = frames.astype(np.float64)
    mean = np.ones(len(frames)) @ centred / len(frames)
    centred -= mean
    return mean, np.sqrt(np.maximum(np.einsum("td,td->d", centred, centred) / len(frames), _VARIANCE_FLOOR))


def _by_file(rows: Array, wanted: slice, speech: Array | None, variance: bool) -> Array:
    mean, deviation = mean_and_deviation(rows[speech] if speech is not None and speech.any() else rows)
    output = rows[wanted] - mean.astype(rows.dtype)
    if variance:
        output /= deviation.astype(rows.dtype)
    return output


def _by_window(rows: Array, wanted: slice, left: int, right: int, variance: bool) -> Array:
    times = np.arange(wanted.start, wanted.stop)
    starts, stops = np.maximum(times - left, 0), np.minimum(times + right + 1, len(rows))
    sizes = (stops - starts)[:, None]
    shifted = np.subtract(rows, rows[0], dtype=np.float64)  # keeps the running squares small
    mean = range_sums(shifted, starts, stops) / sizes
    output = shifted[wanted] - mean
    if variance:
        output /= np.sqrt(np.maximum(range_sums(shifted**2, starts, stops) / sizes - mean**2, _VARIANCE_FLOOR))
    return output.astype(rows.dtype)
