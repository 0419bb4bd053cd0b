"""Loading what the tools that work on frames need: a background to train on, or a world with its speakers."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tradewind.batch.enrolment import mixtures_of
from tradewind.batch.scoring import Scorer, scorer_for
from tradewind.batch.screening import screen
from tradewind.batch.worlds import Background
from tradewind.errors import InputError
from tradewind.gmm.model import Gmm
from tradewind.gmm.settings import Shortlisting
from tradewind.io.features import open_features
from tradewind.io.header import Header
from tradewind.io.lists import read_segments
from tradewind.io.models import load_model
from tradewind.io.speakers import SpeakerFiles
from tradewind.tchmm.model import TcModel
from tradewind_tools.shared.job import Job
from tradewind_tools.shared.options import Training


def load_world(path: Path) -> tuple[Gmm | TcModel, Header]:
    kinds: tuple[type[Gmm | TcModel], ...] = (Gmm, TcModel)
    return load_model(path, *kinds)


def load_background(job: Job, options: Training, paths: Sequence[Path], listed: Path) -> tuple[Background, Header]:
    """This job's share of the listed recordings, checked; an update from accumulators reads none."""
    features = open_features(paths)
    dimension = load_world(options.start)[0].dimension if options.start else None
    segments = () if options.accumulators else job.shard.of(read_segments(listed))
    extents = screen(features, segments, job.workers, job.unusable, dimension)
    job.unusable.settle()
    notes = {key: features.header.notes.get(key) for key in ("frame_period", "detection")}
    return Background(features, extents), job.header(features.header, **notes)


def load_scorer(
    world_path: Path, model_paths: Sequence[Path], settings: Shortlisting
) -> tuple[Scorer, Mapping[str, Any], int, list[Header]]:
    """A world's scorer, its speakers, the width of the features it takes, and the headers of both."""
    world, header = load_world(world_path)
    if settings.top is not None and isinstance(world, TcModel):
        raise InputError("--top is for GMMs: a shortlist of TC-HMM states would change the scores")
    speakers = SpeakerFiles(model_paths, mixtures_of(world))
    return scorer_for(world, settings), speakers, world.dimension, [header, speakers.header]
