"""Embeddings of a little of each person's speech, of several lengths, from which to make a crowd and its trials."""

from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from tradewind.arrays import Array, keyed_random
from tradewind.batch.workers import Workers
from tradewind.errors import InputError, Unusable, UnusableItem
from tradewind.io.audio import AudioSource, read_chunks
from tradewind.neural.degrading import CONDITIONS, higher
from tradewind.neural.encoder import Encoder, unit
from tradewind.neural.extraction import embed, embed_windows
from tradewind.recording import Recording, decided, window_means, window_starts
from tradewind.windows import Windows

#: The windows that live use decides; a sample takes every third.
WINDOWS = Windows(hop=150, min_speech=0.3)
_RECORDING_SECONDS, _SIDE_SECONDS = 12, 20  # of audio: the most of a recording, and enough for a side


class Person(NamedTuple):
    """Recordings to enrol on, and others to test on. With only one recording, there are no others."""

    name: str
    population: int
    sides: tuple[Sequence[AudioSource], Sequence[AudioSource]]
    across_sessions: bool  # whether the sides were recorded apart

    @classmethod
    def of(cls, name: str, population: int, sessions: Mapping[str, Sequence[AudioSource]]) -> "Person":
        first, *others = sessions.values()
        if others:
            in_turn = [source for turn in zip_longest(*others) for source in turn if source]
            return cls(name, population, (first, in_turn), True)
        half = (len(first) + 1) // 2
        return cls(name, population, (first[:half], first[half:]), False)


class Cut(NamedTuple):
    vector: Array  # (D,) of unit length
    seconds: float  # of speech


class Side(NamedTuple):
    recordings: list[Cut]
    windows: list[Cut]

    @property
    def pooled(self) -> Cut:
        return Cut(unit(np.sum([cut.vector for cut in self.recordings], axis=0)), sum(s for _, s in self.recordings))


class Sample(NamedTuple):
    person: Person
    conditions: list[list[Side]]  # for each condition, those of the two sides in which speech was found
    higher: Array | None = None  # (D,) their voice made higher, which joins the crowd but takes part in no trial

    def voices(self) -> dict[int, Array]:
        """One vector (D,) for each condition in which the person was heard."""
        heard = ([cut for side in sides for cut in side.recordings] for sides in self.conditions)
        return {condition: Side(cuts, []).pooled.vector for condition, cuts in enumerate(heard) if cuts}


def sample_people(
    encoder: Encoder, people: Sequence[Person], degraded: bool, workers: Workers, unusable: Unusable
) -> list[Sample]:
    several = len({person.population for person in people}) > 1
    named = {f"{own.name} of protocol {own.population + 1}" if several else own.name: own for own in people}
    found = workers.each(lambda name: _sample(encoder, degraded, named[name]), list(named), unusable, "embedding", 1)
    samples = [sample for _, sample in found]
    unusable.settle()
    if not samples:
        raise InputError(f"nobody is left; {unusable}")
    return samples


def _sample(encoder: Encoder, degraded: bool, person: Person) -> Sample:
    excerpts = [_excerpts(side, encoder.front_end.rate) for side in person.sides]
    conditions = []
    for degrade in CONDITIONS if degraded else CONDITIONS[:1]:
        sides = [_side(encoder, own, degrade, f"{person.name} {index}") for index, own in enumerate(excerpts)]
        conditions.append([side for side in sides if side.recordings])
    if not conditions[0]:
        raise UnusableItem("has no speech")
    raised = _side(encoder, excerpts[0][:1] if degraded else [], higher, f"{person.name} higher")
    return Sample(person, conditions, raised.pooled.vector if raised.recordings else None)


def _excerpts(sources: Sequence[AudioSource], rate: int) -> list[Array]:
    """The starts of recordings; if there is only one, as much of it as a side needs."""
    excerpts, most = [], (_RECORDING_SECONDS if len(sources) > 1 else _SIDE_SECONDS) * rate
    for source in sources:
        samples = np.empty(0, np.float32)
        for chunk in read_chunks(source, rate):
            if len(samples := np.concatenate((samples, chunk))) >= most:
                break
        excerpts.append(samples[:most])
        if sum(map(len, excerpts)) >= _SIDE_SECONDS * rate:
            break
    return excerpts


def _side(encoder: Encoder, excerpts: Sequence[Array], degrade: Callable[..., Array], key: str) -> Side:
    side, front_end = Side([], []), encoder.front_end
    for samples in excerpts:
        try:
            recording = front_end.recording([degrade(samples, keyed_random(0, key))])  # a side is one room
            side.recordings.append(
                Cut(unit(embed(encoder, [recording])), recording.speech.sum() * front_end.frame_period)
            )
        except UnusableItem:
            continue
        side.windows.extend(_windows(encoder, recording, front_end.frame_period))
    return side


def _windows(encoder: Encoder, recording: Recording, period: float) -> list[Cut]:
    wanted = np.flatnonzero(decided(recording.speech, WINDOWS))[:3]
    ends = window_starts(len(recording.frames), WINDOWS)[wanted] + WINDOWS.window - 1
    seconds = window_means(recording.speech, WINDOWS)[wanted] * WINDOWS.window * period
    return list(map(Cut, unit(embed_windows(encoder, recording.frames, ends, WINDOWS.window)), seconds))
