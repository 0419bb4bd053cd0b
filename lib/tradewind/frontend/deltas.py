"""Deltas and shifted deltas. The edge frame repeats beyond either end of a recording."""

from functools import partial

import numpy as np

from tradewind.arrays import Array, neighbours
from tradewind.frontend.settings import Cepstra
from tradewind.frontend.stream import Stage


def delta_stages(settings: Cepstra) -> list[Stage]:
    """The stages that append to the static columns all that the settings ask for."""
    reach = settings.delta_window
    append = partial(_append_deltas, width=settings.cepstra + settings.energy, reach=reach)
    stages = [Stage(append, reach, reach)] * settings.deltas
    if settings.shifted_deltas:
        stages.append(shifted_delta_stage(*map(int, settings.shifted_deltas.split("-"))))
    return stages


def _append_deltas(rows: Array, wanted: slice, width: int, reach: int) -> Array:
    return np.concatenate((rows[wanted], deltas_of(rows[:, -width:], wanted, reach)), axis=1)


def deltas_of(rows: Array, wanted: slice, reach: int) -> Array:
    """sum_n n (x[t+n] - x[t-n]) / (2 sum_n n^2) at the wanted rows."""
    frames = wanted.stop - wanted.start
    padded = rows[neighbours(np.arange(wanted.start - reach, wanted.stop + reach), 0, len(rows))]
    scale = 3 / (reach * (reach + 1) * (2 * reach + 1))
    slopes = sum(
        (padded[reach + n : reach + n + frames] - padded[reach - n : reach - n + frames]) * (n * scale)
        for n in range(1, reach + 1)
    )
    return np.asarray(slopes)


def shifted_delta_stage(width: int, spread: int, shift: int, count: int) -> Stage:
    """Appends c[t + i shift + spread] - c[t + i shift - spread] of the first `width` columns, for each i < count."""

    def compute(rows: Array, wanted: slice) -> Array:
        times = np.arange(wanted.start, wanted.stop)

        def cepstra_at(offset: int) -> Array:
            return rows[neighbours(times, offset, len(rows)), :width]

        shifted = [cepstra_at(i * shift + spread) - cepstra_at(i * shift - spread) for i in range(count)]
        return np.concatenate((rows[wanted], *shifted), axis=1)

    return Stage(compute, spread, (count - 1) * shift + spread)
