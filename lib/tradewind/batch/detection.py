"""Speech detection over a collection."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from tradewind.arrays import Array
from tradewind.batch.blocks import blocks_of
from tradewind.batch.screening import Features, warning_of_no_speech
from tradewind.batch.workers import Workers
from tradewind.errors import InputError, Unusable
from tradewind.frontend.settings import Analysis, Detection
from tradewind.frontend.speech import detect_in_blocks


def detect_all(
    features: Features,
    ids: Sequence[str],
    column: int,
    settings: Detection,
    analysis: Analysis | None,
    workers: Workers,
    unusable: Unusable,
) -> Iterator[tuple[str, Array]]:
    """Each id with its mask of speech frames, which may be empty."""
    work = partial(_detect, features, column, settings, analysis)
    return warning_of_no_speech(workers.each(work, ids, unusable, "labelling", unit=32), np.any)


def _detect(features: Features, column: int, settings: Detection, analysis: Analysis | None, name: str) -> Array:
    blocks = blocks_of(features, name)
    if column >= (width := next(iter(blocks)).frames.shape[1]):
        raise InputError(f"the energy column is {column}, but the features have {width} columns")
    return detect_in_blocks(blocks, column, settings, analysis)
