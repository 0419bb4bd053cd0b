"""The supervectors of recordings."""

from collections.abc import Mapping, Sequence

import numpy as np

from tradewind.arrays import Array
from tradewind.batch.enrolment import MapAdapter
from tradewind.gmm.model import Gmm
from tradewind.gmm.settings import Adaptation
from tradewind.recording import Recording
from tradewind.svm.settings import Expansion
from tradewind.svm.supervectors import Glds, mean_supervector, weight_supervector


class Expander:
    """Recordings, or a mixture already adapted, -> a supervector (W,) measured from the world's."""

    def __init__(self, world: Gmm, settings: Expansion) -> None:
        self._world, self._settings = world, settings
        self._glds = Glds(world, settings.degree) if settings.kernel == "glds" else None
        self._flatten = weight_supervector if settings.kernel == "weights" else mean_supervector
        self._origin = self._flatten(world, world)
        adapted = Adaptation(
            adapt=("weights" if settings.kernel == "weights" else "means",), relevance=settings.relevance
        )
        self._adapter = MapAdapter(world, adapted)

    def __call__(self, recordings: Sequence[Recording]) -> Array:
        if self._glds:
            return self._scaled(self._glds(recording.speech_frames for recording in recordings))
        return self.of_mixture(self._adapter(recordings))

    def of_mixture(self, speaker: Gmm) -> Array:
        return self._scaled(self._flatten(speaker, self._world) - self._origin)

    def of_speaker(self, speakers: Mapping[str, Gmm], name: str) -> Array:
        return self.of_mixture(speakers[name])

    def _scaled(self, vector: Array) -> Array:
        return vector / max(np.linalg.norm(vector), 1e-30) if self._settings.unit_length else vector
