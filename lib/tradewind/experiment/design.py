"""Designing trials from recordings of known speakers: for a new experiment, or to hold out part of a background."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import chain, zip_longest
from pathlib import Path

from tradewind.arrays import keyed_random
from tradewind.errors import InputError
from tradewind.experiment.protocol import Groups, Protocol
from tradewind.io.audio import SUFFIXES, AudioSource
from tradewind.scores.trials import Trials

_MOST_TESTS = 15  # of one speaker


def protocol_of_folder(folder: Path, channel: int | None = None) -> Protocol:
    """All the `speaker/[session/]file` audio under a folder, as a background with no trials yet."""
    audio: dict[str, AudioSource] = {}
    speakers: Groups = {}
    for speaker in sorted(path for path in folder.iterdir() if path.is_dir()):
        for path in sorted(speaker.rglob("*")):
            parts = path.relative_to(folder).with_suffix("").parts
            if path.suffix.lower() not in SUFFIXES or any(part.startswith(".") for part in parts):
                continue
            name = re.sub(r"\s|^#", "_", "/".join(parts))
            if name in audio:
                raise InputError(f"{audio[name].path} and {path} would both have the id {name}; rename or remove one")
            audio[name] = AudioSource(path.absolute(), channel)
            speakers.setdefault(name.split("/")[0], []).append(name)
    if not audio:
        raise InputError(f"{folder} has neither a trials.lst nor audio laid out as speaker/[session/]file")
    return Protocol(audio, speakers, {}, Trials.of(()))


def hold_out(protocol: Protocol, share: float, seed: int, most: int = 100) -> Protocol:
    """A protocol inside the background: trials among a share of its speakers, whom no training list then holds.

    Only speakers with two recordings or more can be held out, and `share` is of those; people recorded in several
    sessions go first, being more like real use. Every model meets every test, of its own gender where that is known.
    """
    background = protocol.background
    eligible = [speaker for speaker, segments in background.items() if len(segments) > 1]
    if len(eligible) < 2 or len(background) < 3:
        raise InputError(
            "trials need two speakers with at least two recordings each, and training needs another speaker; "
            f"there are {len(background)} speakers, {len(eligible)} of them with two recordings"
        )

    def priority(speaker: str) -> tuple[bool, float]:
        return len(set(map(protocol.session_of, background[speaker]))) < 2, keyed_random(seed, speaker).random()

    size = min(max(2, round(share * len(eligible))), most, len(background) - 1)
    chosen = set(sorted(eligible, key=priority)[:size])
    halves = {
        name: _enrolment_and_tests(background[name], protocol.session_of) for name in background if name in chosen
    }
    gender = _genders(protocol.meta.get("gender", {}), background)
    pairs = [
        (model, test, model == speaker)
        for model in halves
        for speaker, (_, tests) in halves.items()
        if gender[model] == gender[speaker] or not (gender[model] and gender[speaker])
        for test in tests
    ]
    held = {segment for speaker in chosen for segment in background[speaker]}

    def without_held(groups: Groups) -> Groups:
        kept = {name: [s for s in segments if s not in held] for name, segments in groups.items() if name not in chosen}
        return {name: segments for name, segments in kept.items() if segments}

    return replace(
        protocol,
        background=without_held(background),
        enrol={speaker: enrolment for speaker, (enrolment, _) in halves.items()},
        trials=Trials.of((pair[:2] for pair in pairs), (pair[2] for pair in pairs)),
        stage_lists={stage: without_held(groups) for stage, groups in protocol.stage_lists.items()},
    )


def _enrolment_and_tests(segments: list[str], session_of: Callable[[str], str]) -> tuple[list[str], list[str]]:
    """Enrol on the largest session and test on the others in turn; a lone session is cut in two."""
    sessions: Groups = {}
    for segment in segments:
        sessions.setdefault(session_of(segment), []).append(segment)
    enrolment, *others = sorted(sessions.values(), key=len, reverse=True)
    if not others:
        cut = len(segments) - min(len(segments) // 2, _MOST_TESTS)
        return segments[:cut], segments[cut:]
    return enrolment, list(filter(None, chain.from_iterable(zip_longest(*others))))[:_MOST_TESTS]


def _genders(known: Mapping[str, str], speakers: Groups) -> dict[str, str]:
    return {name: known.get(name, known.get(segments[0], ""))[:1].lower() for name, segments in speakers.items()}
