"""What the trainers of subspaces share."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tradewind.batch.screening import present
from tradewind.batch.subspaces import Corpus, Groups
from tradewind.errors import InputError, count
from tradewind.factors.jfa import Jfa
from tradewind.gmm.model import Gmm
from tradewind.io.header import Header
from tradewind.io.models import load_model
from tradewind.io.statistics import StatisticsFiles
from tradewind_tools.shared.command import log
from tradewind_tools.shared.job import Job


def load_corpus(
    job: Job, paths: Sequence[Path], groups: Groups, world: Header, **notes: float
) -> tuple[Corpus, Header]:
    """The groups, less the segments that are skipped, and the header of what is trained on them."""
    sessions = StatisticsFiles(paths)
    header = job.header(world, sessions.header, **notes)
    present((name for group in groups for name in group), sessions, "statistics", job.unusable)
    job.unusable.settle()
    usable = [kept for group in groups if (kept := [name for name in group if name in sessions])]
    if not usable:
        raise InputError(f"nothing is left to train on; {job.unusable}")
    return Corpus(sessions, usable, job.shard), header


def warn_of_rank(rank: int, freedom: int, noun: str) -> None:
    if rank > freedom:
        log.warning("%s cannot fill a subspace of rank %d; lower --rank or add data", count(freedom, noun), rank)


def load_base(path: Path, relevance: float, role: str) -> tuple[Jfa, Header]:
    """The model whose part `role` is to be trained afresh, with D set by the relevance factor. A GMM gives LFA."""
    kinds: tuple[type[Gmm | Jfa], ...] = (Gmm, Jfa)
    model, header = load_model(path, *kinds)
    if isinstance(model, Gmm):
        return Jfa.of(model, relevance, "lfa"), header
    depends = {name: value for name, value in header.depends.items() if name != role}
    return replace(model, diagonal=Jfa.of(model.world, relevance).diagonal), replace(header, depends=depends)
