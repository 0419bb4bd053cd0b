"""Resampling a live stream.

soxr, which resamples files, holds samples back in blocks longer than the look-ahead allows. Its filter is short,
though. So it is measured once and applied sample by sample: the same signal, with no wait beyond the filter's reach.
"""

import math

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from tradewind.arrays import Array
from tradewind.errors import InputError

#: Seconds on each side of a sample beyond which the filter is negligible, at 8 kHz and above.
REACH = 0.015
_LEAST_RATE, _MOST_RATE, _MOST_PHASES = 8000, 384_000, 2000


class Resampler:
    """Output n lies at input time n down / up, and takes the taps of phase n mod up."""

    def __init__(self, source_rate: int, rate: int) -> None:
        common = math.gcd(source_rate, rate)
        self._up, self._down = rate // common, source_rate // common
        if not _LEAST_RATE <= min(source_rate, rate) <= source_rate <= _MOST_RATE or self._down > _MOST_PHASES:
            raise InputError(
                f"a live stream at {source_rate} Hz cannot be resampled to {rate} Hz; "
                "record at a usual rate, such as 8000, 16000, 44100 or 48000"
            )
        self._reach = int(REACH * source_rate)
        self._taps = self._measure(source_rate, rate)
        self._pending: Array = np.zeros(self._reach, np.float32)
        self._received = self._emitted = 0

    def push(self, samples: Array, last: bool = False) -> Array:
        """The output that these samples complete. The stream is taken to be silent beyond its ends."""
        self._received += len(samples)
        pending = np.concatenate((self._pending, samples, np.zeros(last * (self._reach + 1))), dtype=np.float32)
        if last:
            stop = (2 * self._received * self._up + self._down) // (2 * self._down)
        else:
            stop = max(self._emitted, -((self._reach - self._received) * self._up // self._down))
        times = np.arange(self._emitted, stop + 1)
        starts = times * self._down // self._up - self._emitted * self._down // self._up
        self._pending, self._emitted = pending[starts[-1] :], stop
        if len(times) == 1:
            return pending[:0]
        spans = sliding_window_view(pending, self._taps.shape[1])[starts[:-1]]
        return np.vecdot(spans, self._taps[times[:-1] % self._up])

    def _measure(self, source_rate: int, rate: int) -> Array:
        """soxr's taps (up, 2 reach + 1), from its response to a train of impulses that falls on every phase."""
        width = 2 * self._reach + 1
        spacing = next(size for size in range(width, width + self._down) if math.gcd(size, self._down) == 1)
        impulses = np.zeros((self._down + 1) * spacing, np.float32)
        impulses[spacing::spacing] = 1
        response = soxr.resample(impulses, source_rate, rate)
        times = np.arange(len(response))
        starts = times * self._down // self._up - self._reach
        offsets = -starts % spacing
        met = (offsets < width) & (starts + offsets > 0) & (starts + offsets < len(impulses))
        taps = np.zeros((self._up, width), np.float32)
        taps[times[met] % self._up, offsets[met]] = response[met]
        return taps
