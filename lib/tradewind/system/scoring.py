"""A system on a protocol's trials, from their audio."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from tradewind.arrays import Array, groups
from tradewind.batch.workers import Workers, units_of
from tradewind.errors import NO_SPEECH, Unusable, UnusableItem
from tradewind.io.audio import AudioSource
from tradewind.live.system import Enrolment
from tradewind.recognisers.base import Embedding
from tradewind.scores.cohort import Identities, same_speakers
from tradewind.scores.trials import Trials, positions
from tradewind.system.model import System
from tradewind.system.records import Gallery, Heard

_FRAME_MODELS_AT_ONCE = 1000  # their coefficients take about half a gigabyte


class Scored(NamedTuple):
    """NaN marks a trial with an unusable side."""

    scores: Array  # (N,) before calibration
    ratios: Array  # (N,) after it; NaN if the system has none
    seconds: dict[str, float]  # of each model's speech
    familiarity: list[float]  # for each test, the mean of its trials'; empty if the system needs none


class Hearing:
    """id -> what a system hears in its audio. Vectors are small, so each is kept, and made only once."""

    def __init__(self, system: System, audio: Mapping[str, AudioSource]) -> None:
        self._system, self._audio = system, audio
        self.keeps = all(isinstance(member.recogniser, Embedding) for member in system.members)
        self.kept: dict[str, Heard] = {}

    def __call__(self, name: str) -> Heard:
        heard = self.kept.get(name) or self._system.hear(self._audio[name])
        if not heard.observations:
            raise UnusableItem(NO_SPEECH)
        return heard


def score_trials(
    system: System,
    audio: Mapping[str, AudioSource],
    enrolments: Mapping[str, Sequence[str]],
    trials: Trials,
    workers: Workers,
    unusable: Unusable,
    described: Mapping[str, str] | None = None,
) -> Scored:
    """What cannot be used goes to `unusable`, to be settled. `described` gives ids' speakers, for the cohort."""
    models, tests = trials.used_ids()
    hear = Hearing(system, audio)
    if hear.keeps:
        segments = list(dict.fromkeys([*(name for model in models for name in enrolments[model]), *tests]))
        hear.kept = dict(workers.each(hear, segments, unusable, "embedding", unit=4))
    scored = Scored(np.full(len(trials), np.nan), np.full(len(trials), np.nan), {}, [])
    for block in units_of(models, max(len(models), 1) if hear.keeps else _FRAME_MODELS_AT_ONCE):
        people = enrol_models(system, hear, {model: enrolments[model] for model in block}, workers, unusable)
        scored.seconds.update({model: person.seconds for model, person in people.items()})
        if people:
            own = _places_in_cohorts(system, list(people), enrolments, described or {})
            _score_block(system, system.gallery(people, own), hear, trials, workers, unusable, scored)
    return scored


def enrol_models(
    system: System, hear: Hearing, enrolments: Mapping[str, Sequence[str]], workers: Workers, unusable: Unusable
) -> dict[str, Enrolment]:
    """Each model that has a usable segment."""
    people, enrolled = {}, workers.map(partial(_enrol, system, hear), list(enrolments.values()), "enrolling")
    for model, (person, reasons) in zip(enrolments, enrolled, strict=True):
        unusable.reasons.update(reasons)
        if person:
            people[model] = person
        else:
            unusable.reasons.setdefault(model, "none of its enrolment segments is usable")
    return people


def _enrol(system: System, hear: Hearing, segments: Sequence[str]) -> tuple[Enrolment | None, dict[str, str]]:
    recordings, reasons = [], {}
    for segment in segments:
        try:
            recordings.append(hear(segment))
        except UnusableItem as problem:
            reasons[segment] = str(problem)
    return system.enrolment(recordings) if recordings else None, reasons


def _places_in_cohorts(
    system: System, models: list[str], enrolments: Mapping[str, Sequence[str]], described: Mapping[str, str]
) -> list[Sequence[Collection[int]] | None]:
    """A cohort never holds the claimed speaker. Names may be reused, so only a shared segment shows who that is."""
    places: list[Sequence[Collection[int]] | None] = []
    listed = {segment for segments in enrolments.values() for segment in segments}.union(described)
    for member in system.members:
        cohort = member.cohort.speakers if member.cohort else {}
        related = any(segment in listed for segments in cohort.values() for segment in segments)
        identities = Identities(cohort, enrolments, described)
        places.append(same_speakers(models, list(cohort), identities.speakers) if related else None)
    return places


def _score_block(
    system: System, gallery: Gallery, hear: Hearing, trials: Trials, workers: Workers, unusable: Unusable, into: Scored
) -> None:
    people = positions(trials.model_ids, gallery.names)[trials.models]
    wanted = np.flatnonzero(people >= 0)
    places = {trials.segment_ids[segment]: wanted[members] for segment, members in groups(trials.segments[wanted])}
    score = partial(_score_test, system, gallery, hear, {name: people[rows] for name, rows in places.items()})
    for name, (scores, ratios, familiarity) in workers.each(score, list(places), unusable, "scoring", unit=4):
        into.scores[places[name]], into.ratios[places[name]] = scores, ratios
        if familiarity is not None:
            into.familiarity.append(float(familiarity.mean()))


def _score_test(
    system: System, gallery: Gallery, hear: Hearing, rows: Mapping[str, Array], name: str
) -> tuple[Array, Array, Array | None]:
    heard = hear(name)
    scores = system.scores(gallery, heard, rows[name])
    if (calibration := system.calibration) is None:
        return scores, np.nan * scores, None
    ratios = calibration.ratios(scores, gallery, heard, rows[name])
    return scores, ratios, calibration.familiarity(gallery, heard, rows[name])
