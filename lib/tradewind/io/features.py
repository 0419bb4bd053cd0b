"""Feature and label files."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tradewind.arrays import Array
from tradewind.errors import UnusableItem
from tradewind.io.collection import Collection, write_collection
from tradewind.io.header import Header
from tradewind.recording import Recording


class FeatureFiles(Collection[Recording]):
    """id -> Recording. The header's notes give "frame_period" and, while it is unnormalised, "energy_column"."""

    def __getitem__(self, name: str) -> Recording:
        arrays = self.arrays(name)
        return Recording(arrays["frames"], arrays["speech"].view(bool))


class LabelFiles(Collection[Array]):
    """id -> the mask (T,) of speech frames."""

    def __getitem__(self, name: str) -> Array:
        return self.arrays(name)["speech"].view(bool)

    def mask(self, name: str, frames: int) -> Array:
        """The mask for a recording of so many frames."""
        if name not in self:
            raise UnusableItem(f"skipped earlier: {self.skipped[name]}" if name in self.skipped else "has no labels")
        if len(mask := self[name]) != frames:
            raise UnusableItem(f"has {frames:,} frames but labels for {len(mask):,}")
        return mask


def open_features(paths: Sequence[Path]) -> FeatureFiles:
    return FeatureFiles(paths, "features")


def open_labels(paths: Sequence[Path]) -> LabelFiles:
    return LabelFiles(paths, "labels")


def write_features(path: Path, header: Header, recordings: Iterable[tuple[str, Recording]]) -> int:
    items: Iterable[tuple[str, dict[str, Array]]] = (
        (name, {"frames": recording.frames.astype(np.float32, copy=False), "speech": recording.speech.view(np.uint8)})
        for name, recording in recordings
    )
    return write_collection(path, replace(header, kind="features"), items, ragged=True)


def write_labels(path: Path, header: Header, masks: Iterable[tuple[str, Array]]) -> int:
    items = ((name, {"speech": mask.view(np.uint8)}) for name, mask in masks)
    return write_collection(path, replace(header, kind="labels"), items, ragged=True)
