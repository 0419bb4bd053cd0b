"""The `matched` and `cross` protocols on LibriSpeech (Panayotov, Chen, Povey and Khudanpur, 2015; CC BY 4.0)."""

from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple, TypeAlias

from tradewind.errors import InputError, UnusableItem
from tradewind.experiment.protocol import Groups, Protocol
from tradewind.io.audio import SUFFIXES, AudioSource
from tradewind.io.containers import open_audio
from tradewind.io.lists import read_text
from tradewind.scores.trials import Trials

_BACKGROUND_SECONDS, _ENROLMENT_SECONDS = 360, 240
_TESTS, _SHORTEST_TEST = 15, 2.0


class Utterance(NamedTuple):
    path: Path
    seconds: float


#: A speaker's chapters, longest first, each with its utterances by name.
Chapters: TypeAlias = list[list[Utterance]]


def read_part(folder: Path) -> dict[str, Chapters]:
    """The SPEAKER/CHAPTER/ID.flac files of one part of the corpus."""
    speakers: dict[str, dict[str, list[Utterance]]] = {}
    for path in sorted(folder.absolute().glob("*/*/[!.]*")):
        if path.suffix.lower() in SUFFIXES:
            with open_audio(path) as (decoder, length):
                if length is None:
                    raise UnusableItem(f"{path} does not state its length; use the corpus's own files")
                utterance = Utterance(path, length / decoder.samplerate)
            speakers.setdefault(path.parts[-3], {}).setdefault(path.parts[-2], []).append(utterance)
    if not speakers:
        raise InputError(f"{folder} has no audio laid out as SPEAKER/CHAPTER/ID.flac")
    return {
        speaker: sorted(chapters.values(), key=lambda chapter: -sum(utterance.seconds for utterance in chapter))
        for speaker, chapters in speakers.items()
    }


def read_genders(path: Path) -> dict[str, str]:
    """From SPEAKERS.TXT, whose lines are `ID | SEX | ...`."""
    rows = (line.split("|") for line in read_text(path).split("\n") if not line.startswith(";"))
    return {row[0].strip(): row[1].strip().lower() for row in rows if len(row) > 1}


def protocols(
    background: dict[str, Chapters], evaluation: dict[str, Chapters], genders: dict[str, str]
) -> dict[str, Protocol]:
    """`matched` draws enrolment and tests from the same chapters, and trains on the enrolment speech.

    `cross` enrols on the longest chapter, tests on the others, and trains on other people.
    """
    if unknown := [speaker for speaker in evaluation if speaker not in genders]:
        raise InputError(f"SPEAKERS.TXT does not list speaker {unknown[0]}; use the corpus's own copy")
    if shared := background.keys() & evaluation.keys():
        raise InputError(f"speaker {min(shared)} is in the background and the evaluation; name different parts")
    same, same_tests, longest, other_tests = {}, {}, {}, {}
    for speaker, chapters in evaluation.items():
        remaining = _in_turn(chapters)
        same[speaker] = _until(remaining, _ENROLMENT_SECONDS)
        same_tests[speaker] = _tests(remaining)
        if len(chapters) > 1:  # a speaker with one chapter is only an impostor
            longest[speaker] = _until(iter(chapters[0]), _ENROLMENT_SECONDS)
        other_tests[speaker] = _tests(_in_turn(chapters[1:] or chapters))
    others = {speaker: _until(_in_turn(chapters), _BACKGROUND_SECONDS) for speaker, chapters in background.items()}
    return {
        "matched": _protocol(same, same, same_tests, genders),
        "cross": _protocol(others, longest, other_tests, genders),
    }


def _in_turn(chapters: Chapters) -> Iterator[Utterance]:
    return filter(None, chain.from_iterable(zip_longest(*chapters)))


def _until(utterances: Iterator[Utterance], seconds: float) -> list[Path]:
    """Take utterances until they reach this length."""
    taken = []
    while seconds > 0 and (utterance := next(utterances, None)):
        taken.append(utterance.path)
        seconds -= utterance.seconds
    return taken


def _tests(utterances: Iterable[Utterance]) -> list[Path]:
    return [utterance.path for utterance in utterances if utterance.seconds >= _SHORTEST_TEST][:_TESTS]


def _protocol(
    background: dict[str, list[Path]],
    enrolments: dict[str, list[Path]],
    tests: dict[str, list[Path]],
    genders: dict[str, str],
) -> Protocol:
    """Every model meets every test of its own gender."""
    pairs = [
        (model, path.stem, model == speaker)
        for model in enrolments
        for speaker, paths in tests.items()
        if genders[model] == genders[speaker]
        for path in paths
    ]
    if not pairs:
        raise InputError(f"the evaluation part gives no trials: speakers need two chapters and {_ENROLMENT_SECONDS} s")
    paths = {path.stem: path for files in (background, enrolments, tests) for own in files.values() for path in own}
    speakers = {name: path.parts[-3] for name, path in paths.items()} | {model: model for model in enrolments}
    meta = {"speaker": speakers, "gender": {name: genders.get(speaker, "") for name, speaker in speakers.items()}}
    return Protocol(
        {name: AudioSource(path) for name, path in paths.items()},
        _ids(background),
        _ids(enrolments),
        Trials.of((pair[:2] for pair in pairs), (pair[2] for pair in pairs)),
        meta=meta,
    )


def _ids(files: dict[str, list[Path]]) -> Groups:
    return {name: [path.stem for path in paths] for name, paths in files.items()}
