"""A protocol: the lists that define an experiment, and its folder."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

from tradewind.batch.leaks import are_strays, enrolled_tests
from tradewind.errors import InputError, Unusable, count
from tradewind.experiment.same_audio import sharing_audio
from tradewind.io.atomic import link, write_if_changed
from tradewind.io.audio import AudioSource, format_audio_list, read_audio_list
from tradewind.io.lists import format_groups, read_groups, read_meta, read_pairs
from tradewind.io.trials import read_trials, write_trials
from tradewind.scores.trials import Trials, refuse_repeats

#: speaker or model -> segments
Groups: TypeAlias = dict[str, list[str]]

#: Each of these lists, where present, replaces the background for one stage.
STAGE_LISTS = ("world", "tv", "backend", "cohort")
_VECTOR_SUFFIXES = (".h5", ".npz", ".npy", ".scp", ".ark")


@dataclass(frozen=True)
class Protocol:
    audio: Mapping[str, AudioSource]  # empty where the segments come as vectors
    background: Groups
    enrol: Groups
    trials: Trials
    stage_lists: Mapping[str, Groups] = field(default_factory=dict)
    meta: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # column -> id -> value
    sides: Mapping[str, str] = field(default_factory=dict)  # each side of a call -> the other
    vectors: tuple[Path, ...] = ()  # embeddings from elsewhere
    key: Trials | None = None  # the labels, where they come apart from the trials and may cover only some
    other_sides: Mapping[str, AudioSource] = field(default_factory=dict)  # needed only for their speech labels

    def training_list(self, stage: str) -> Groups:
        return self.stage_lists.get(stage, self.background)

    def training_lists(self) -> dict[str, Groups]:
        """The background, and the lists that replace it."""
        return {"background": self.background, **self.stage_lists}

    def session_of(self, segment: str) -> str:
        """What marks recordings made together: meta.tsv's `session`, or else the audio's folder."""
        if segment in self.meta.get("session", ()):
            return self.meta["session"][segment]
        return str(self.audio[segment].path.parent) if segment in self.audio else ""

    def sessions_in(self, segments: Iterable[str]) -> int:
        return len(set(map(self.session_of, segments)))

    def summary(self) -> list[str]:
        """A line each on the background, the enrolment and the tests."""
        several = sum(self.sessions_in(segments) > 1 for segments in self.background.values())
        trained, enrolled = (count(len(segments_of(groups)), "recording") for groups in (self.background, self.enrol))
        targets, tests = (self.key or self.trials).targets, count(len(self.trials.used_ids()[1]), "recording")
        labels = "no labels" if targets is None else count(int(targets.sum()), "target")
        return [
            f"background: {trained} of {count(len(self.background), 'speaker')}, {several:,} with several sessions",
            f"enrolment: {enrolled} for {count(len(self.enrol), 'model')}",
            f"tests: {tests} in {count(len(self.trials), 'trial')}, {labels}",
        ]

    def check(self) -> None:
        """Refuse lists that name what does not exist, count a trial twice, or train or enrol on the tests."""
        models, tests = self.trials.used_ids()
        lists = {**self.training_lists(), "enrol": self.enrol}
        missing = _unknown(models, "trials.lst", self.enrol, "enrol.lst")
        if self.audio:
            for name, segments in {**{name: segments_of(g) for name, g in lists.items()}, "trials": tests}.items():
                missing |= _unknown(segments, f"{name}.lst", self.audio, "audio.lst")
        Unusable(reasons=missing).settle("Fix the lists")
        if (key := self.key or self.trials).targets is not None:
            refuse_repeats(key, "key.lst" if self.key else "trials.lst")
        tests_in = self.tests_in((segment for groups in lists.values() for segment in segments_of(groups)), tests)
        for name in self.training_lists():
            if leaked := leak_in(segments_of(lists[name]), tests_in):
                raise InputError(
                    f"{name}.lst holds {leaked}; training on tests would flatter the results, so remove them"
                )
        self._refuse_enrolled_tests(tests_in)

    def tests_in(self, segments: Iterable[str], tests: Sequence[str]) -> Groups:
        """The segments that hold any of these tests, under the same id or as the same audio -> those tests."""
        listed, tested = dict.fromkeys(segments), set(tests)
        found = {name: [name] for name in listed if name in tested}
        ours, theirs = ({name: self.audio[name] for name in ids if name in self.audio} for ids in (listed, tests))
        for name, test in sharing_audio(ours, theirs):
            if name != test:
                found.setdefault(name, []).append(test)
        return found

    def _refuse_enrolled_tests(self, tests_in: Groups) -> None:
        """A segment may enrol one model and be a test of others, as in VoxCeleb's lists, but never of that one."""
        held = {
            model: {test: segment for segment in segments for test in tests_in.get(segment, ())}
            for model, segments in self.enrol.items()
        }
        found = enrolled_tests(self.trials, {model: list(tests) for model, tests in held.items()})
        if len(found) and not are_strays(self.trials, found, self.enrol):
            model, test = self.trials.pair(int(found[0]))
            alias = "" if held[model][test] == test else f" (the same audio as {held[model][test]})"
            raise InputError(
                f"trials.lst has {count(len(found), 'trial')} whose test is in that model's own enrolment, such as "
                f"{model} {test}{alias}; that would flatter the results, so remove them"
            )


def leak_in(segments: Iterable[str], tests_in: Groups) -> str:
    """Words for how many tests these segments hold, with an example; empty if they hold none."""
    holders = {test: segment for segment in segments for test in tests_in.get(segment, ())}
    if not holders:
        return ""
    test = min(holders)
    alias = "" if holders[test] == test else f" (the same audio as {holders[test]})"
    return f"{len(holders):,} of the test segments, such as {test}{alias}"


def _unknown(ids: Sequence[str], listing: str, known: Collection[str], holder: str) -> dict[str, str]:
    """The ids that `holder` lacks, with the reason. If that is all of them, the two files name things differently."""
    reasons = {name: f"in {listing} but not {holder}" for name in ids if name not in known}
    if len(reasons) == len(ids) > 3:
        raise InputError(
            f"none of {listing}'s {len(ids):,} ids is in {holder}: it has ids like {ids[0]!r}, and {holder} like "
            f"{next(iter(known), '')!r}. Use one naming in both."
        )
    return reasons


def segments_of(groups: Mapping[str, Sequence[str]]) -> list[str]:
    return list(dict.fromkeys(segment for segments in groups.values() for segment in segments))


def read_protocol(folder: Path, parent: Protocol | None = None) -> Protocol:
    """Without an enrolment list a model id is a segment id. Without a background there is nobody to train on.

    A dev/ protocol adds to its parent's audio, vectors and descriptions, and without a background of its own it
    trains on the parent's lists.
    """
    if not (folder / "trials.lst").is_file():
        raise InputError(f"{folder} is not a protocol folder: it has no trials.lst. NewExperiment can make one.")

    def has(name: str) -> bool:
        return (folder / name).exists()

    trials = read_trials(folder / "trials.lst")
    own = Protocol(
        read_audio_list(folder / "audio.lst") if has("audio.lst") else {},
        read_groups(folder / "background.lst") if has("background.lst") else {},
        read_groups(folder / "enrol.lst") if has("enrol.lst") else {name: [name] for name in trials.model_ids},
        trials,
        {stage: read_groups(folder / f"{stage}.lst") for stage in STAGE_LISTS if has(f"{stage}.lst")},
        read_meta(folder / "meta.tsv") if has("meta.tsv") else {},
        read_pairs(folder / "sides.lst") if has("sides.lst") else {},
        vector_files(folder),
        read_trials(folder / "key.lst") if has("key.lst") else None,
        read_audio_list(folder / "other_sides.lst") if has("other_sides.lst") else {},
    )
    return own if parent is None else _inheriting(own, parent, folder)


def vector_files(folder: Path) -> tuple[Path, ...]:
    """A protocol's vectors* files, and folders of .npy files; an archive is read through its index if it has one."""
    found = sorted(
        path for path in folder.glob("vectors*") if path.suffix in _VECTOR_SUFFIXES or any(path.rglob("*.npy"))
    )
    return tuple(path.resolve() for path in found if path.suffix != ".ark" or path.with_suffix(".scp") not in found)


def _inheriting(own: Protocol, parent: Protocol, folder: Path) -> Protocol:
    for name, source in own.audio.items():
        other = parent.audio.get(name, source)
        if other != source and (other.path.resolve(), other.channel) != (source.path.resolve(), source.channel):
            raise InputError(f"{folder / 'audio.lst'}: {name} is {source} here but {other} in the protocol; rename one")
    return replace(
        own,
        audio={**own.audio, **parent.audio},
        background=own.background or parent.background,
        stage_lists=own.stage_lists if own.background else {**parent.stage_lists, **own.stage_lists},
        meta={name: {**parent.meta.get(name, {}), **own.meta.get(name, {})} for name in {**parent.meta, **own.meta}},
        sides={**parent.sides, **own.sides},
        vectors=tuple(dict.fromkeys(parent.vectors + own.vectors)),
    )


def write_protocol(folder: Path, protocol: Protocol) -> None:
    """Write tidy lists, with absolute audio paths. A file that already says the same is left untouched, for Make."""
    optional = {
        "audio.lst": format_audio_list(protocol.audio),
        "other_sides.lst": format_audio_list(protocol.other_sides),
        "sides.lst": "".join(f"{first} {second}\n" for first, second in protocol.sides.items() if first < second),
        "meta.tsv": _format_meta(protocol.meta),
    }
    for name, groups in {**protocol.training_lists(), "enrol": protocol.enrol}.items():
        write_if_changed(folder / f"{name}.lst", format_groups(groups))
    write_trials(folder / "trials.lst", protocol.trials, keep_unchanged=True)
    if protocol.key:
        write_trials(folder / "key.lst", protocol.key, keep_unchanged=True)
    else:
        (folder / "key.lst").unlink(missing_ok=True)
    for name, text in optional.items():
        if text:
            write_if_changed(folder / name, text)
        else:
            (folder / name).unlink(missing_ok=True)
    links = {
        folder / f"vectors{index or ''}{path.suffix * path.is_file()}": path
        for index, path in enumerate(protocol.vectors)
    }
    for path in {*links, *filter(Path.is_symlink, folder.glob("vectors*"))}:
        link(path, links.get(path))


def _format_meta(meta: Mapping[str, Mapping[str, str]]) -> str:
    ids = dict.fromkeys(name for column in meta.values() for name in column)
    rows = [["id", *meta], *([name, *(column.get(name, "") for column in meta.values())] for name in ids)]
    return "".join("\t".join(row) + "\n" for row in rows) if ids else ""
