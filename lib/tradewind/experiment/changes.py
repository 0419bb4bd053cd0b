"""Designing recordings in which an impostor takes over from the owner, and controls in which nobody does."""

from collections.abc import Iterator
from typing import NamedTuple

from tradewind.arrays import groups, keyed_random
from tradewind.errors import InputError
from tradewind.experiment.protocol import Groups, Protocol


class Splice(NamedTuple):
    """The owner's `first` segments, then the `second` ones of `successor`, who in a control is the owner again."""

    owner: str
    first: list[str]
    successor: str
    second: list[str]


def design_splices(protocol: Protocol, takeovers: int, seed: int) -> Iterator[Splice]:
    """For each model with two target tests or more: a control, and takeovers by people it meets in the trials."""
    trials = protocol.trials
    if trials.targets is None:
        raise InputError("trials.lst has no third column, so nobody is known to be an owner or an impostor")
    speaker_of = {
        trials.segment_ids[segment]: trials.model_ids[model]
        for model, segment in zip(trials.models[trials.targets], trials.segments[trials.targets], strict=True)
    } | dict(protocol.meta.get("speaker", {}))
    for model, rows in groups(trials.models):
        owner, targets = trials.model_ids[model], trials.targets[rows]
        own = [trials.segment_ids[segment] for segment in trials.segments[rows[targets]]]
        if len(own) < 2:
            continue
        impostors: Groups = {}
        for segment in (trials.segment_ids[code] for code in trials.segments[rows[~targets]]):
            impostors.setdefault(speaker_of.get(segment, segment), []).append(segment)
        random = keyed_random(seed, owner)
        yield Splice(owner, own[: len(own) // 2], owner, own[len(own) // 2 :])
        # A segment of unknown speaker stands alone and is short, so people with several go first.
        for name in sorted(impostors, key=lambda name: (len(impostors[name]) < 2, random.random()))[:takeovers]:
            yield Splice(owner, random.permutation(own).tolist(), name, impostors[name])
