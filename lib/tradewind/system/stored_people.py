"""Many people's profiles in one file, which opens far sooner than a file for each."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tradewind.arrays import Array
from tradewind.frontend.traits import TRAIT_COUNT
from tradewind.live.system import Enrolment, Voice


@dataclass(frozen=True)
class Joined:
    """S arrays end to end."""

    rows: Array  # (N, ...)
    lengths: Array  # (S,) 0 for a person who has no such array

    @classmethod
    def of(cls, arrays: Sequence[Array | None], empty: Array | None = None) -> "Joined":
        """`empty` gives the rows' shape where there may be no array at all."""
        present = [array for array in (empty, *arrays) if array is not None]
        return cls(np.concatenate(present), np.array([0 if array is None else len(array) for array in arrays]))

    def split(self) -> list[Array]:
        return np.split(self.rows, self.lengths.cumsum()[:-1])


@dataclass(frozen=True)
class StoredVoices:
    """S people as one recogniser knows them."""

    recogniser: str  # its identity
    speakers: Mapping[str, Joined]  # for each of a speaker's arrays

    @classmethod
    def of(cls, voices: Sequence[Voice]) -> "StoredVoices":
        keys = {key for voice in voices for key in voice.speaker}
        return cls(voices[0].recogniser, {key: Joined.of([voice.speaker.get(key) for voice in voices]) for key in keys})

    def voices(self) -> list[Voice]:
        people = zip(*(joined.split() for joined in self.speakers.values()), strict=True)
        return [
            Voice(self.recogniser, {key: array for key, array in zip(self.speakers, own, strict=True) if len(array)})
            for own in people
        ]


@dataclass(frozen=True)
class StoredPeople:
    kind: ClassVar[str] = "gallery"
    names: str  # a JSON list, since a name may hold any character
    seconds: Array  # (S,) of speech
    traits: Joined
    members: tuple[StoredVoices, ...]

    @classmethod
    def of(cls, people: Mapping[str, Enrolment]) -> "StoredPeople":
        """They must all have been enrolled with one system."""
        enrolments = list(people.values())
        traits = [None if person.traits is None else person.traits[None] for person in enrolments]
        by_member = zip(*(person.voices for person in enrolments), strict=True)
        return cls(
            json.dumps(list(people)),
            np.array([person.seconds for person in enrolments]),
            Joined.of(traits, np.empty((0, TRAIT_COUNT))),
            tuple(map(StoredVoices.of, by_member)),
        )

    def people(self) -> dict[str, Enrolment]:
        voices = zip(*(member.voices() for member in self.members), strict=True)
        columns = json.loads(self.names), voices, self.seconds.tolist(), self.traits.split()
        return {
            name: Enrolment(own, seconds, traits[0] if len(traits) else None)
            for name, own, seconds, traits in zip(*columns, strict=True)
        }
