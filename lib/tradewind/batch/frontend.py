"""The front end over a collection. Each function yields (id, result) and leaves `unusable` to be settled."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial

from tradewind.arrays import Array
from tradewind.batch.screening import Features, checked
from tradewind.batch.workers import Workers
from tradewind.errors import Unusable, UnusableItem
from tradewind.frontend.labels import smooth, without_overlap
from tradewind.frontend.normalise import normalise
from tradewind.frontend.settings import Cepstra, Normalisation, Smoothing
from tradewind.recording import Recording

#: (id, number of frames) -> the mask of speech frames.
Masks = Callable[[str, int], Array]


def extract_all(
    audio: Mapping[str, Iterable[Array]], ids: Sequence[str], settings: Cepstra, workers: Workers, unusable: Unusable
) -> Iterator[tuple[str, Recording]]:
    """`audio` gives each id's samples at the settings' rate, in chunks."""
    return workers.each(partial(_extract, audio, settings), ids, unusable, "analysing")


def _extract(audio: Mapping[str, Iterable[Array]], settings: Cepstra, name: str) -> Recording:
    from tradewind.frontend.cepstra import extract  # the other tools here need no SciPy

    return extract(audio[name], settings)


def normalise_all(
    features: Features,
    ids: Sequence[str],
    masks: Masks | None,
    settings: Normalisation,
    workers: Workers,
    unusable: Unusable,
) -> Iterator[tuple[str, Recording]]:
    return workers.each(partial(_normalise, features, masks, settings), ids, unusable, "normalising")


def _normalise(features: Features, masks: Masks | None, settings: Normalisation, name: str) -> Recording:
    recording = checked(features, name)
    if masks:
        recording = Recording(recording.frames, recording.speech & masks(name, len(recording.frames)))
    return normalise(recording, settings)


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
