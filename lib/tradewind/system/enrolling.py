"""Profiles from audio: a first enrolment, and one that adds to a profile."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TypeVar

import numpy as np

from tradewind.batch.workers import Workers
from tradewind.errors import NO_SPEECH, InputError, Unusable, UnusableItem
from tradewind.io.models import fingerprint
from tradewind.io.samples import Audio, analysed, chunks_of, name_of
from tradewind.live.enrolment import guards
from tradewind.live.limits import Unsupported
from tradewind.live.settings import Enrolling
from tradewind.live.system import Bundle, Guard, Profile, Voice
from tradewind.live.watch import speech_level
from tradewind.recognisers.base import Speaker
from tradewind.recording import Recording
from tradewind.system.familiarity import is_unfamiliar
from tradewind.system.model import LEAST_SPEECH, System
from tradewind.system.records import Heard

Result = TypeVar("Result")

_NOT_ASKED = "it was enrolled without a live threshold; enrol again"
_LEVEL_FILES = 8  # enough to tell how loud the owner is


def profile_of(
    system: System | Bundle, audio: Sequence[Audio], settings: Enrolling, live: bool, workers: Workers | None = None
) -> Profile:
    """Where it cannot have a guard, the profile says why. A bundle's profile is its guard alone."""
    workers = workers or Workers()
    profile = Profile((), 0.0) if isinstance(system, Bundle) else _voices(system, audio, workers)
    bundle = system if isinstance(system, Bundle) else system.live
    if bundle is None:
        return replace(profile, why_no_guard="its system cannot stream; enrol with ava, tchmm-live or the default")
    if not live:
        return replace(profile, why_no_guard=_NOT_ASKED)
    try:
        guard = _guard(bundle, audio, settings, workers, None, _live_speakers(system, profile))
    except Unsupported as reason:
        return replace(profile, why_no_guard=str(reason))
    return replace(profile, guard=guard, seconds=profile.seconds or guard.seconds)


def updated(
    system: System | Bundle,
    profile: Profile,
    audio: Sequence[Audio],
    held_out_as: str | None = None,
    false_accept: float | None = None,
    workers: Workers | None = None,
) -> Profile:
    """The guard keeps its rate unless another is given. A profile that was too short for one may now get it."""
    workers, more = workers or Workers(), Profile((), 0.0)
    if profile.voices:
        if isinstance(system, Bundle):
            raise InputError("this profile was enrolled with a system, not a bundle; give that system")
        system.require_own("the profile", profile)
        more = _voices(system, audio, workers)
        share = more.seconds / (profile.seconds + more.seconds)
        voices = (
            Voice(earlier.recogniser, member.recogniser.merged(earlier.speaker, later.speaker, share))
            for member, earlier, later in zip(system.members, profile.voices, more.voices, strict=True)
        )
        traits = None  # stays unknown, since the new speech's would not describe the old
        if profile.traits is not None and more.traits is not None:
            traits = (1 - share) * profile.traits + share * more.traits
        profile = replace(profile, voices=tuple(voices), seconds=profile.seconds + more.seconds, traits=traits)
    if profile.guard:
        bundle = system if isinstance(system, Bundle) else system.live
        if bundle is None or bundle.system.recogniser.identity() != profile.guard.system.recogniser.identity():
            raise InputError("the profile was not enrolled with this system; use the one that enrolled it")
        settings = Enrolling(
            false_accept=false_accept or profile.guard.false_accept, min_seconds=1, held_out_as=held_out_as
        )
        guard = _guard(bundle, audio, settings, workers, profile.guard, _live_speakers(system, more))
        profile = replace(profile, guard=guard, seconds=profile.seconds if profile.voices else guard.seconds)
    elif isinstance(system, System) and system.live and profile.why_no_guard != _NOT_ASKED:
        settings = Enrolling(false_accept=false_accept or Enrolling.false_accept, held_out_as=held_out_as)
        if speakers := _live_speakers(system, profile):  # they hold the earlier speech too
            settings = replace(settings, min_seconds=max(settings.min_seconds - profile.seconds + more.seconds, 1))
        try:
            return replace(
                profile, guard=_guard(system.live, audio, settings, workers, None, speakers), why_no_guard=""
            )
        except Unsupported as reason:
            return replace(profile, why_no_guard=str(reason))
    return profile


def sounds_like_owner(system: System | Bundle, profile: Profile, audio: Sequence[Audio]) -> bool | None:
    """Whether Verify would take every recording for the profile's owner. None if the system cannot say."""
    if isinstance(system, Bundle) or system.calibration is None or not profile.voices:
        return None
    refused = [answer for own in audio if (answer := system.verify(profile, own)).decision == "different"]
    if refused and all(is_unfamiliar(answer.familiarity) for answer in refused):
        return None
    return not refused


def _voices(system: System, audio: Sequence[Audio], workers: Workers) -> Profile:
    def hear(recording: Audio) -> Heard:
        if not (heard := system.hear(recording)).observations:
            raise UnusableItem(NO_SPEECH)
        return heard

    enrolment = system.enrolment(_each(hear, audio, workers))
    if enrolment.seconds < LEAST_SPEECH:
        raise InputError(f"too little speech to enrol: {enrolment.seconds:.1f} s; record more, ideally a minute")
    return Profile(enrolment.voices, enrolment.seconds, enrolment.traits)


def _live_speakers(system: System | Bundle, profile: Profile) -> list[Speaker]:
    """The profile's speaker, if the system enrols alike for live use, which then need not do that work again."""
    if isinstance(system, Bundle) or system.live is None:
        return []
    live = system.live.system
    wanted = live.frontend, fingerprint(live.recogniser)
    pairs = zip(system.members, profile.voices, strict=False)
    return [voice.speaker for member, voice in pairs if (member.frontend, fingerprint(member.recogniser)) == wanted][:1]


def _guard(
    bundle: Bundle,
    audio: Sequence[Audio],
    settings: Enrolling,
    workers: Workers,
    earlier: Guard | None,
    enrolled: Sequence[Speaker],
) -> Guard:
    frontend = bundle.system.frontend

    def analyse(recording: Audio) -> Recording:
        if not (features := analysed(recording, frontend)).speech.any():
            raise UnusableItem(NO_SPEECH)
        return features

    people = {"this person": _each(analyse, audio, workers)}
    (guard,) = guards(bundle, people, settings, workers, earlier, enrolled).values()
    starts = (np.concatenate([*islice(chunks_of(own, frontend.rate), 2)]) for own in audio[:_LEVEL_FILES])
    level = float(np.median([speech_level(samples, frontend.rate) for samples in starts]))
    return replace(guard, level=min(level, earlier.level) if earlier else level)


def _each(function: Callable[[Audio], Result], audio: Sequence[Audio], workers: Workers) -> list[Result]:
    """For each recording, or else an error that lists all those that cannot be used."""
    if not audio:
        raise InputError("there is no audio to enrol")
    named = {
        f"recording {index + 1}" if isinstance(own, tuple) else name_of(own): own for index, own in enumerate(audio)
    }
    if len({Path(name).resolve() for name in named}) < len(audio):
        raise InputError("an audio file is given twice, which would count its speech twice; give each once")
    unusable = Unusable()
    results = dict(workers.each(lambda name: function(named[name]), list(named), unusable, "analysing", unit=1))
    unusable.settle("Fix them or leave them out")
    return list(results.values())
