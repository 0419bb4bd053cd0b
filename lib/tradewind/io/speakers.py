"""Speaker models. A file stores only what was adapted, as float32 changes to the world, and is read model by model."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tradewind.arrays import Array
from tradewind.gmm.model import Gmm
from tradewind.io.collection import Collection, write_collection
from tradewind.io.header import Header


class SpeakerFiles(Collection[Gmm]):
    """id -> the speaker's mixture, or a TC-HMM speaker's grid of mixtures."""

    def __init__(self, paths: Sequence[Path], world: Gmm) -> None:
        super().__init__(paths, "speakers")
        self._world = world

    def __getitem__(self, name: str) -> Gmm:
        stored, world = self.arrays(name), self._world
        return Gmm(
            world.weights * stored["weight_ratios"] if "weight_ratios" in stored else world.weights,
            world.means + stored["mean_shifts"] if "mean_shifts" in stored else world.means,
            world.variances * stored["variance_ratios"] if "variance_ratios" in stored else world.variances,
        )


def write_speakers(
    path: Path, header: Header, world: Gmm, adapted: Sequence[str], speakers: Iterable[tuple[str, Gmm]]
) -> int:
    """`adapted` names the parts to store, among "means", "variances" and "weights"."""

    def changes(speaker: Gmm) -> dict[str, Array]:
        stored = {}
        if "means" in adapted:
            stored["mean_shifts"] = speaker.means - world.means
        if "variances" in adapted:
            stored["variance_ratios"] = speaker.variances / world.variances
        if "weights" in adapted:
            stored["weight_ratios"] = speaker.weights / np.maximum(world.weights, 1e-300)
        return {key: array.astype(np.float32) for key, array in stored.items()}

    items = ((name, changes(speaker)) for name, speaker in speakers)
    return write_collection(path, replace(header, kind="speakers"), items)
