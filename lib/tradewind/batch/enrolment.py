"""Enrolling speakers against any kind of world."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from tradewind.batch.screening import Features, screen
from tradewind.batch.workers import Workers
from tradewind.errors import Unusable
from tradewind.gmm.adapt import adapt
from tradewind.gmm.density import Gaussians
from tradewind.gmm.model import Gmm, Statistics
from tradewind.gmm.settings import Adaptation
from tradewind.recording import Recording
from tradewind.tchmm.estimate import Aligner
from tradewind.tchmm.model import TcModel
from tradewind.tchmm.settings import Tokens

Speaker = TypeVar("Speaker")


class MapAdapter:
    """Recordings -> a speaker's mixture or, for a TC-VQ or TC-HMM world, their grid of mixtures."""

    def __init__(
        self, world: Gmm | TcModel, settings: Adaptation, tokens: Tokens | None = None, exact: bool = False
    ) -> None:
        self._world, self._settings, self._tokens, self._exact = world, settings, tokens or Tokens(), exact
        self._prior = mixtures_of(world)
        self._first_alignment = self._alignment(self._prior)

    def __call__(self, recordings: Sequence[Recording]) -> Gmm:
        speaker = self._prior
        for iteration in range(self._settings.iterations):
            alignment = self._alignment(speaker) if iteration else self._first_alignment
            if isinstance(alignment, Aligner):
                statistics = alignment.statistics(recordings).mixtures
            else:
                frames = (recording.speech_frames for recording in recordings)
                statistics = alignment.statistics(frames, second="variances" in self._settings.adapt)
            speaker = self.adapted(statistics)
        return speaker

    def adapted(self, statistics: Statistics) -> Gmm:
        return adapt(self._prior, statistics, self._settings)

    def _alignment(self, mixtures: Gmm) -> Aligner | Gaussians:
        if isinstance(self._world, Gmm):
            return Gaussians.of(mixtures, self._exact)
        return Aligner(replace(self._world, mixtures=mixtures), self._tokens, self._exact)


def mixtures_of(world: Gmm | TcModel) -> Gmm:
    """The part of a world that enrolment adapts."""
    return world if isinstance(world, Gmm) else world.mixtures


def usable_enrolments(
    features: Features, enrolments: Mapping[str, Sequence[str]], dimension: int, workers: Workers, unusable: Unusable
) -> dict[str, list[str]]:
    """Each model's usable segments. A model left with none is unusable itself."""
    segments = (segment for listed in enrolments.values() for segment in listed)
    extents = screen(features, segments, workers, unusable, dimension)
    unusable.settle()
    kept = {model: [segment for segment in listed if segment in extents] for model, listed in enrolments.items()}
    for model in [model for model, listed in kept.items() if not listed]:
        unusable.reasons.setdefault(model, "none of its enrolment segments is usable")
        del kept[model]
    return kept


def enrol(
    adapter: Callable[[Sequence[Recording]], Speaker],
    features: Features,
    enrolments: Mapping[str, Sequence[str]],
    workers: Workers,
) -> Iterator[tuple[str, Speaker]]:
    """Each model's id and what the adapter makes of its recordings, in the list's order."""
    speakers = workers.map(partial(_enrol_one, adapter, features), list(enrolments.values()), "enrolling")
    return zip(enrolments, speakers, strict=True)


class _OnDemand(Sequence[Recording]):
    """Recordings read as they are needed, so that a long enrolment is never in memory whole."""

    def __init__(self, features: Features, ids: Sequence[str]) -> None:
        self._features, self._ids = features, ids

    def __len__(self) -> int:
        return len(self._ids)

    def __getitem__(self, index: int) -> Recording:  # type: ignore[override]
        return self._features[self._ids[index]]


def _enrol_one(adapter: Callable[[Sequence[Recording]], Speaker], features: Features, ids: Sequence[str]) -> Speaker:
    return adapter(_OnDemand(features, ids))
