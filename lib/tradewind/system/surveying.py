"""Finding what a protocol's recordings are usually like."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from tradewind.batch.workers import Workers
from tradewind.errors import NO_SPEECH, InputError, Unusable, UnusableItem
from tradewind.frontend.chain import FrontEnd
from tradewind.frontend.traits import traits_of
from tradewind.io.audio import AudioSource
from tradewind.io.samples import analysed
from tradewind.system.familiarity import Measured, UsualTraits

Item = TypeVar("Item")

_MOST_PEOPLE = 300
_ENOUGH_RECORDINGS = 200
_FEWEST_EACH = 2
_SAME_POPULATION = 1.2  # the held-out speakers' median distance, up to which they are the background's kind


def usual_traits(
    frontend: FrontEnd,
    audio: Mapping[str, AudioSource],
    held_out: Sequence[Sequence[str]],
    background: Sequence[Sequence[str]],
    workers: Workers,
) -> UsualTraits:
    """Of the held-out speakers, whose impostors set the thresholds. Each person is a list of segments.

    They are few, so the background's speakers count too if the held-out ones are usual among them.
    """
    people, others = (_measure_people(frontend, audio, listed, workers) for listed in (held_out, background))
    if len(people) < 2:
        raise InputError("calibration needs speech of at least two held-out speakers")
    if len(others) > len(people):
        distances = UsualTraits.of(others).distances(Measured.joined(people))
        if np.median(distances) < _SAME_POPULATION:
            each = max(len(person.seconds) for person in others)  # so that the few do not outweigh the many
            people = [*others, *(Measured(own.traits[:each], own.seconds[:each]) for own in people)]
    return UsualTraits.of(people)


def _measure_people(
    frontend: FrontEnd, audio: Mapping[str, AudioSource], people: Sequence[Sequence[str]], workers: Workers
) -> list[Measured]:
    """A sample of them. What cannot be used is left out: this is a survey, and scoring reports such recordings."""
    people = _spread(people, _MOST_PEOPLE)
    each = max(_FEWEST_EACH, _ENOUGH_RECORDINGS // max(len(people), 1))
    chosen = [_spread([name for name in segments if name in audio], each) for segments in people]
    wanted = list(dict.fromkeys(name for segments in chosen for name in segments))
    found = dict(workers.each(partial(_measure, frontend, audio), wanted, Unusable(), "surveying", unit=4))
    usable = ([found[name] for name in segments if name in found] for segments in chosen)
    return [Measured.joined(own) for own in usable if own]


def _measure(frontend: FrontEnd, audio: Mapping[str, AudioSource], segment: str) -> Measured:
    features = analysed(audio[segment], frontend.unnormalised)
    if not features.speech.any():
        raise UnusableItem(NO_SPEECH)
    seconds = features.speech.sum() * frontend.frame_period
    return Measured(traits_of(features, frontend.analysis)[None], np.array([seconds]))


def _spread(items: Sequence[Item], most: int) -> list[Item]:
    """Up to so many, evenly from first to last."""
    count = min(most, len(items))
    return [items[index * len(items) // count] for index in range(count)]
