"""A recording's features, and the sliding windows over them."""

from dataclasses import dataclass

import numpy as np

from tradewind.arrays import Array, range_sums
from tradewind.frontend.settings import Windows


@dataclass(frozen=True)
class Recording:
    """Every frame of a recording, and which of them are speech: labels select frames, they do not delete them."""

    frames: Array  # (T, D)
    speech: Array  # (T,) bool

    @classmethod
    def whole(cls, frames: Array) -> "Recording":
        """A recording with every frame selected."""
        return cls(frames, np.ones(len(frames), bool))

    @property
    def speech_frames(self) -> Array:
        return self.frames if self.speech.all() else self.frames[self.speech]


def window_starts(frames: int, windows: Windows) -> Array:
    """The first frame of each whole window in a recording of so many frames."""
    return np.arange(0, frames - windows.window + 1, windows.hop)


def window_means(values: Array, windows: Windows) -> Array:
    """The mean of per-frame values (T, ...) over each window: (W, ...)."""
    starts = window_starts(len(values), windows)
    return range_sums(values, starts, starts + windows.window) / windows.window


def decided(speech: Array, windows: Windows) -> Array:
    """Which windows (W,) hold enough speech for a decision. No model has a say in this."""
    return window_means(speech, windows) >= windows.min_speech
