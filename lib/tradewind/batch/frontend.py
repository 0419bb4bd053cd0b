"""The front end over a collection. Each function yields (id, result) and leaves `unusable` to be settled."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from tradewind.arrays import Array
from tradewind.batch.blocks import Masks, Relabelled, Spool, blocks_of
from tradewind.batch.screening import Features, checked, warning_of_no_speech
from tradewind.batch.workers import UNIT, Workers
from tradewind.errors import Unusable, UnusableItem
from tradewind.frontend.cepstra import extract_blocks
from tradewind.frontend.chain import FrontEnd
from tradewind.frontend.labels import smooth, without_overlap
from tradewind.frontend.normalise import normalise_blocks
from tradewind.frontend.settings import Normalisation, Smoothing
from tradewind.recording import Recording


def extract_all(
    audio: Mapping[str, Iterable[Array]],
    ids: Sequence[str],
    frontend: FrontEnd,
    workers: Workers,
    unusable: Unusable,
    folder: Path | None = None,
) -> Iterator[tuple[str, Iterable[Recording]]]:
    """`audio` gives each id's samples at the front end's rate, in chunks. Long results wait in `folder`."""
    results = workers.each(partial(_extract, audio, frontend, folder), ids, unusable, "analysing", _unit(ids, workers))
    return warning_of_no_speech(results, _has_speech) if frontend.detection else results


def _extract(
    audio: Mapping[str, Iterable[Array]], frontend: FrontEnd, folder: Path | None, name: str
) -> Iterable[Recording]:
    blocks: Iterable[Recording] = Spool(extract_blocks(audio[name], frontend.analysis), folder)
    if frontend.detection:
        for block in blocks:
            checked({name: block}, name)
        blocks = Relabelled(blocks, frontend.speech_in(blocks))
    for step in frontend.normalisation:
        blocks = Spool(normalise_blocks(blocks, step), folder)
    return blocks


def _has_speech(blocks: Iterable[Recording]) -> bool:
    return any(block.speech.any() for block in blocks)


def normalise_all(
    features: Features,
    ids: Sequence[str],
    masks: Masks | None,
    settings: Normalisation,
    workers: Workers,
    unusable: Unusable,
    folder: Path | None = None,
) -> Iterator[tuple[str, Iterable[Recording]]]:
    work = partial(_normalise, features, masks, settings, folder)
    return workers.each(work, ids, unusable, "normalising", _unit(ids, workers))


def _normalise(
    features: Features, masks: Masks | None, settings: Normalisation, folder: Path | None, name: str
) -> Spool:
    return Spool(normalise_blocks(blocks_of(features, name, masks), settings), folder)


def _unit(ids: Sequence[str], workers: Workers) -> int:
    """A few long recordings should reach every worker, and waiting spools must not use up the open files."""
    return max(1, min(UNIT, len(ids) // (8 * workers.jobs), 256 // workers.jobs))


def fuse_all(
    labels: Mapping[str, Array],
    ids: Sequence[str],
    partners: Mapping[str, str],
    settings: Smoothing,
    workers: Workers,
    unusable: Unusable,
) -> Iterator[tuple[str, Array]]:
    """Smoothed labels, less the frames in which a recording's partner, the other side of its call, speaks."""
    return workers.each(partial(_fuse, labels, partners, settings), ids, unusable, "smoothing", unit=64)


def _fuse(labels: Mapping[str, Array], partners: Mapping[str, str], settings: Smoothing, name: str) -> Array:
    mask = smooth(labels[name], settings)
    partner = partners.get(name)
    if partner is None or partner in getattr(labels, "skipped", ()):
        return mask
    if partner not in labels:
        raise UnusableItem(f"the other side of its call, {partner}, has no labels")
    return without_overlap(mask, smooth(labels[partner], settings))
