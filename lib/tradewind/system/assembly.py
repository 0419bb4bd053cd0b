"""Putting a system together from the files of an experiment."""

from collections.abc import Mapping

import numpy as np

from tradewind.errors import InputError
from tradewind.experiment.protocol import segments_of
from tradewind.io.features import open_features
from tradewind.io.frontend_record import frontend_of
from tradewind.io.lists import format_groups
from tradewind.io.models import load_model
from tradewind.io.speakers import StoredSpeakers
from tradewind.io.vectors import open_vectors
from tradewind.live.system import Bundle
from tradewind.recognisers.base import Embedding, Recogniser
from tradewind.recognisers.parts import Parts
from tradewind.recognisers.vectors import VectorRecogniser
from tradewind.recording import Recording
from tradewind.scores.calibration import Calibration
from tradewind.scores.normalisation_settings import ScoreNormalisation
from tradewind.system.cohort import Cohort
from tradewind.system.member import Member
from tradewind.system.model import System


def assemble(parts: Parts, kind: str | None = None) -> System:
    """An uncalibrated system: of one recogniser, or the fusion of the systems that are among the parts."""
    if systems := [load_model(path, System)[0] for path, _ in parts.of_kind(System.kind)]:
        fusion, members = parts.model(Calibration), tuple(member for system in systems for member in system.members)
        if len(fusion.weights) != len(members):
            raise InputError(f"the fusion has weights for {len(fusion.weights)} systems, but {len(members)} are given")
        live = next((system.live for system in systems if system.live), None)
        return System(members, fusion, live=live, met=systems[0].met)
    recogniser = parts.recogniser(kind)
    member = Member(frontend_of(parts.agreed_header(recogniser.binding())), recogniser, _cohort(parts, recogniser))
    met = "\n".join(segments_of(parts.cohort)) if parts.cohort else None
    return System((member,), live=parts.optional_model(Bundle), met=met)


def _cohort(parts: Parts, recogniser: Recogniser) -> Cohort | None:
    settings = parts.recorded(ScoreNormalisation)
    if settings is None or not settings.cohorts:
        return None
    embeds = isinstance(recogniser, Embedding)
    source: Mapping = open_vectors([parts.path("vectors")]) if embeds else open_features([parts.path("features")])

    def is_usable(segment: str) -> bool:
        return segment in source and (embeds or bool(source[segment].speech.any()))

    listed = {name: list(filter(is_usable, segments)) for name, segments in parts.cohort_speakers().items()}
    speakers = {name: segments for name, segments in listed.items() if segments}
    segments = (
        [source[name] for names in speakers.values() for name in names] if _needs_segments(settings, recogniser) else []
    )
    models = {}
    if "t" in settings.cohorts and not isinstance(recogniser, VectorRecogniser):
        stored = StoredSpeakers([parts.path(recogniser.speakers_kind)], recogniser.speakers_kind)
        if lacking := [name for name in speakers if name not in stored]:
            raise InputError(
                f"{stored.paths[0]} has no model for the cohort's {lacking[0]}; give the cohort's models last"
            )
        models = {key: stored.rows(list(speakers), key) for key in stored[next(iter(speakers))]}
    listing = format_groups(speakers)
    if embeds or not segments:
        return Cohort(settings, listing, models, np.stack(segments) if segments else None)
    joined, offsets = Recording.joined(segments), np.cumsum([0, *(len(segment.frames) for segment in segments)])
    return Cohort(settings, listing, models, None, joined.frames, joined.speech, offsets)


def _needs_segments(settings: ScoreNormalisation, recogniser: Recogniser) -> bool:
    return "z" in settings.cohorts or isinstance(recogniser, VectorRecogniser)
