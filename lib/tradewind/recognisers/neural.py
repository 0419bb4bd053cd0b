"""A pretrained encoder's embeddings: under a back end, or by cosine in a crowd."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from tradewind.arrays import Array, blocks
from tradewind.backend.model import Backend
from tradewind.backend.settings import VectorScoring
from tradewind.errors import UnusableItem
from tradewind.neural.crowd import Crowd, crowd_scores
from tradewind.neural.encoder import Encoder, unit
from tradewind.neural.extraction import embed, embed_windows
from tradewind.neural.pieces import PIECE
from tradewind.neural.settings import Embedding
from tradewind.recognisers.base import Speaker, WindowScoring
from tradewind.recognisers.parts import Parts
from tradewind.recognisers.vectors import VectorRecogniser
from tradewind.recording import Recording, decided, window_starts
from tradewind.windows import Windows


@dataclass(frozen=True)
class NeuralRecogniser(VectorRecogniser):
    kind: ClassVar[str] = Encoder.kind
    has_windows: ClassVar[bool] = True
    hop: ClassVar[int] = 50
    least_familiarity: ClassVar[float] = 0.5  # its encoder has heard many more rooms and lines than its calibration
    world: Encoder
    backend: Backend
    method: VectorScoring
    pauses: bool = False
    crowd: Crowd | None = None  # if there is one, it takes the back end's place

    @classmethod
    def assembled(cls, parts: Parts) -> Self:
        encoder = Encoder.recorded_in(parts.headers[0])
        backend = parts.optional_model(Backend) or Backend(len(encoder.probe))
        return cls(encoder, backend, parts.settings(VectorScoring), parts.settings(Embedding).pauses)

    @classmethod
    def in_crowd(cls, encoder: Encoder, crowd: Crowd) -> Self:
        return cls(encoder, Backend(len(encoder.probe)), VectorScoring(), crowd=crowd)

    @property
    def dimension(self) -> int:
        return self.world.network.analysis.energy_column + 1

    def identity(self) -> str:
        return self.world.identity()

    def embed(self, recording: Recording) -> Array:
        spans = blocks(len(recording.frames), PIECE)
        return embed(
            self.world, (Recording(recording.frames[own], recording.speech[own]) for own in spans), self.pauses
        )

    def enrol(self, observations: Sequence[Array]) -> Speaker:
        """In a crowd, a speaker has one vector for each time that they enrolled, and its length is its weight."""
        if self.crowd is None:
            return super().enrol(observations)
        return {"vector": unit(unit(np.stack(observations)).sum(axis=0, keepdims=True))}

    def merged(self, earlier: Speaker, later: Speaker, share: float) -> Speaker:
        """Days differ more than minutes of one day do, so a tenth of the speech counts as much as the rest."""
        weight = min(3 * share**0.5, 1) if self.crowd else 1
        return super().merged(earlier, {"vector": np.float32(weight) * later["vector"]}, share)

    def gather(self, speakers: Sequence[Speaker]) -> Any:
        if self.crowd is None:
            return super().gather(speakers)
        return self.crowd.place(np.array([np.atleast_2d(speaker["vector"]).sum(axis=0) for speaker in speakers]))

    def compare(self, gathered: Any, observations: Sequence[Array] | Array, rows: Array | None = None) -> Array:
        if self.crowd is None:
            return super().compare(gathered, list(observations), rows)
        return crowd_scores(gathered.take(rows), self.crowd.place(np.asarray(observations)))

    def prepare(self, speaker: Speaker) -> Array:
        return speaker["vector"]

    def score(self, recording: Recording, speakers: Sequence[Array], windows: Windows | None) -> tuple[Array, Array]:
        """As a `FrameRecogniser`'s. Windows that get no decision are not embedded, and score NaN."""
        gathered = self.gather([{"vector": vector} for vector in speakers])
        try:
            whole = self.compare(gathered, [self.embed(recording)])[:, 0]
        except UnusableItem:
            whole = np.full(len(speakers), np.nan)
        if windows is None:
            return whole, np.empty((len(speakers), 0))
        ends = window_starts(len(recording.frames), windows) + windows.window - 1
        scores = np.full((len(speakers), len(ends)), np.nan, np.float32)
        if (wanted := decided(recording.speech, windows)).any():
            vectors = embed_windows(self.world, recording.frames, ends[wanted], windows.window)
            scores[:, wanted] = self.compare(gathered, vectors)
        return whole, scores

    def streaming(self, speaker: Speaker, window: int) -> WindowScoring:
        gathered = self.gather([speaker])
        return WindowScoring(
            [], lambda frames, ends: self.compare(gathered, embed_windows(self.world, frames, ends, window))[0]
        )
