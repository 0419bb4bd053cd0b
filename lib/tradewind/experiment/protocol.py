"""A protocol: the lists that define an experiment, and its folder."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from tradewind.errors import InputError, Unusable
from tradewind.io.atomic import write_if_changed
from tradewind.io.audio import AudioSource, read_audio_list
from tradewind.io.lists import format_groups, read_groups, read_meta
from tradewind.io.trials import read_trials, write_trials
from tradewind.scores.trials import Trials

#: speaker or model -> segments
Groups: TypeAlias = dict[str, list[str]]

#: Each of these lists, where present, replaces the background for one stage.
STAGE_LISTS = ("world", "tv", "backend", "cohort")


@dataclass(frozen=True)
class Protocol:
    audio: Mapping[str, AudioSource]  # empty where the segments come as vectors
    background: Groups
    enrol: Groups
    trials: Trials
    stage_lists: Mapping[str, Groups] = field(default_factory=dict)
    meta: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # column -> id -> value

    def training_list(self, stage: str) -> Groups:
        return self.stage_lists.get(stage, self.background)

    def session_of(self, segment: str) -> str:
        """What marks recordings made together: meta.tsv's `session`, or else the audio's folder."""
        if segment in self.meta.get("session", ()):
            return self.meta["session"][segment]
        return str(self.audio[segment].path.parent) if segment in self.audio else ""

    def check(self) -> None:
        """Refuse lists that name what does not exist, or that would train on the tests."""
        models, tests = self.trials.used_ids()
        lists = {"background": self.background, **self.stage_lists, "enrol": self.enrol}
        missing = Unusable(
            reasons={name: "in trials.lst but not enrol.lst" for name in models if name not in self.enrol}
        )
        for name, segments in {
            **{name: segments_of(groups) for name, groups in lists.items()},
            "trials": tests,
        }.items():
            unknown = (segment for segment in segments if self.audio and segment not in self.audio)
            missing.reasons |= dict.fromkeys(unknown, f"in {name}.lst but not audio.lst")
        missing.settle("Fix the lists")
        for name in ("background", *self.stage_lists):
            if leaked := sorted(set(tests).intersection(segments_of(lists[name]))):
                raise InputError(
                    f"{name}.lst holds {len(leaked):,} of the test segments, such as {leaked[0]}; "
                    "training on tests would flatter the results, so remove them"
                )


def segments_of(groups: Groups) -> list[str]:
    return list(dict.fromkeys(segment for segments in groups.values() for segment in segments))


def read_protocol(folder: Path) -> Protocol:
    """Without an enrolment list a model id is a segment id."""
    if not (folder / "trials.lst").is_file():
        raise InputError(f"{folder} is not a protocol folder: it has no trials.lst. NewExperiment can make one.")

    def has(name: str) -> bool:
        return (folder / name).exists()

    trials = read_trials(folder / "trials.lst")
    return Protocol(
        read_audio_list(folder / "audio.lst") if has("audio.lst") else {},
        read_groups(folder / "background.lst"),
        read_groups(folder / "enrol.lst") if has("enrol.lst") else {name: [name] for name in trials.model_ids},
        trials,
        {stage: read_groups(folder / f"{stage}.lst") for stage in STAGE_LISTS if has(f"{stage}.lst")},
        read_meta(folder / "meta.tsv") if has("meta.tsv") else {},
    )


def write_protocol(folder: Path, protocol: Protocol) -> None:
    """Write tidy lists, with absolute audio paths. A file that already says the same is left untouched, for Make."""
    if protocol.audio:
        lines = (f"{name} {source}\n" for name, source in protocol.audio.items())
        write_if_changed(folder / "audio.lst", "".join(lines))
    for name, groups in {"background": protocol.background, "enrol": protocol.enrol, **protocol.stage_lists}.items():
        write_if_changed(folder / f"{name}.lst", format_groups(groups))
    write_trials(folder / "trials.lst", protocol.trials, keep_unchanged=True)
    if protocol.meta:
        ids = dict.fromkeys(name for column in protocol.meta.values() for name in column)
        rows = [["id", *protocol.meta], *([name, *(c.get(name, "") for c in protocol.meta.values())] for name in ids)]
        write_if_changed(folder / "meta.tsv", "".join("\t".join(row) + "\n" for row in rows))
    else:
        (folder / "meta.tsv").unlink(missing_ok=True)
