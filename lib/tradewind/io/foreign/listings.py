"""Lists of any foreign format, read by the format's name."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tradewind.errors import InputError
from tradewind.io.features import is_hdf5
from tradewind.io.foreign import bosaris, nist
from tradewind.io.foreign.nist import Listing, Reference
from tradewind.io.foreign.settings import EVALUATIONS, ListKind
from tradewind.io.lists import read_groups
from tradewind.io.trials import read_scores, read_trials
from tradewind.scores.trials import concatenate


def read_trial_lists(paths: Sequence[Path], layout: str, kind: ListKind) -> Listing:
    """Indexes, keys or scores, end to end."""
    parts = [_trial_list(path, layout, kind) for path in paths]
    return replace(_joined(parts), trials=concatenate([part.trials for part in parts]))


def read_group_lists(paths: Sequence[Path], layout: str) -> Listing:
    """Lists of models' or speakers' recordings, as one."""
    return _joined([_group_list(path, layout) for path in paths])


def _trial_list(path: Path, layout: str, kind: ListKind) -> Listing:
    if layout in EVALUATIONS:
        listing = nist.read_trial_list(path, layout, kind)
    elif layout == "kaldi":
        listing = Listing(read_scores([path]) if kind == "scores" else read_trials(path))
    else:
        listing = Listing(bosaris.read_dense(path, kind))
    if kind == "key" and listing.trials.targets is None:
        raise InputError(f"{path} does not label its trials target or nontarget, so it is not a key")
    return listing


def _group_list(path: Path, layout: str) -> Listing:
    if is_hdf5(path):
        return Listing(groups=bosaris.read_id_map(path))
    return nist.read_enrolment(path, layout) if layout in EVALUATIONS else Listing(groups=read_groups(path))


def _joined(parts: Sequence[Listing]) -> Listing:
    groups: dict[str, list[str]] = {}
    references: dict[str, Reference] = {}
    genders: dict[str, str] = {}
    for part in parts:
        groups |= {name: list(dict.fromkeys(groups.get(name, []) + more)) for name, more in part.groups.items()}
        references |= part.references
        genders |= part.genders
    return Listing(groups=groups, references=references, genders=genders)
