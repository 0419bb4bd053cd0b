"""Enrolling in an ensemble, and scoring windows with it. Offline and live run the same two stages."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np
from scipy.ndimage import minimum_filter1d

from tradewind.arrays import Array, blocks
from tradewind.ensemble.encoder import AHEAD, BEHIND, means_up_to, unit
from tradewind.ensemble.model import Ensemble, near_speech
from tradewind.ensemble.views import HISTORY, band_power
from tradewind.frontend.settings import Windows
from tradewind.frontend.stream import Stage, Stream
from tradewind.gmm.adapt import map_adapt
from tradewind.gmm.density import BEAM, Gaussians, coefficients_of
from tradewind.gmm.kernels import pair_products
from tradewind.gmm.settings import Adaptation
from tradewind.recording import Recording, window_starts

_ADAPTATION = Adaptation(adapt=("means", "variances", "weights"))
_CONTEXT = HISTORY - 1 + BEHIND
_BLOCK = 2048  # frames worked on at once, so that memory does not grow with a recording
_FRAME_LIMIT = 5.0  # nats; no one frame may decide a window
_PAUSE_WEIGHT, _LOUD = 0.15, 3.5  # a frame counts in full from this many nats of energy above the recent floor
_NETWORK_WEIGHT, _PLAIN_WEIGHT, _PLAIN_CAP = 4.0, 2.0, 0.4


def fuse(plain: Array, centred: Array, networks: Array) -> Array:
    """The plain mixtures hear the microphone, which an impostor shares: what they can add is capped."""
    return centred + _NETWORK_WEIGHT * networks + _PLAIN_WEIGHT * np.minimum(plain, _PLAIN_CAP)


class EnsembleScorer:
    """A speaker is one vector, laid out as the world's `speaker_shapes`."""

    def __init__(self, world: Ensemble) -> None:
        self.world = world
        self._gaussians = [Gaussians(mixture) for mixture in world.mixtures]

    def enrol(self, recordings: Iterable[Recording]) -> Array:
        """MAP adaptation of each mixture, and the mean of each network's embeddings of the speaker's windows."""
        embedders = self.world.encoder.embedders
        statistics = [gaussians.statistics([]) for gaussians in self._gaussians]
        embeddings = [np.zeros(len(embedder.mean)) for embedder in embedders]
        for power, speech in _pieces(recordings):
            every, kept = slice(0, len(power)), near_speech(speech)
            for index, frames in enumerate(self.world.features(power, every)):
                statistics[index] += self._gaussians[index].statistics([frames[kept]])
            for index, outputs in enumerate(self.world.encoder.outputs(power, every)):
                means = means_up_to(outputs, np.flatnonzero(speech)[::8], Windows().window)
                embeddings[index] += embedders[index].embed(means).sum(axis=0)
        changes = [
            coefficients_of(map_adapt(mixture, own, _ADAPTATION), mixture.centre)
            - coefficients_of(mixture, mixture.centre)
            for mixture, own in zip(self.world.mixtures, statistics, strict=True)
        ]
        return np.concatenate([*changes, *map(unit, embeddings)], axis=None, dtype=np.float32)

    def prepare(self, speaker: Array) -> Array:
        return np.ascontiguousarray(speaker, np.float32)

    def score(self, recording: Recording, speakers: Sequence[Array], windows: Windows | None) -> tuple[Array, Array]:
        """Each speaker's mean over the windows that end in speech (S,), and their score for each window (S, W)."""
        window, frames = (windows or Windows()).window, recording.frames
        stream = Stream(self.stages(speakers, window))
        parts = (stream.push(frames[block], block.stop == len(frames)) for block in blocks(len(frames), _BLOCK))
        scores = np.concatenate([part for part in parts if part is not None])
        whole = scores[recording.speech].sum(axis=0, dtype=np.float64) / max(recording.speech.sum(), 1)
        return whole, (scores[window_starts(len(frames), windows) + window - 1] if windows else scores[:0]).T

    def stages(self, speakers: Sequence[Array], window: int) -> list[Stage]:
        """Features (T, D) -> each speaker's score (T, S) for the window that ends at each frame, whole or not."""
        shapes, mixtures = self.world.speaker_shapes, len(self.world.mixtures)
        stops = np.cumsum([np.prod(shape) for shape in shapes])
        parts = [
            [speaker[stop - np.prod(shape) : stop].reshape(shape) for speaker in speakers]
            for shape, stop in zip(shapes, stops, strict=True)
        ]
        of_frames = partial(self._of_frames, parts[:mixtures])
        of_windows = partial(self._of_windows, [np.stack(part) for part in parts[mixtures:]], window)
        return [Stage(of_frames, _CONTEXT, AHEAD), Stage(of_windows, window - 1, 0)]

    def _of_frames(self, changes: list[list[Array]], frames: Array, wanted: slice) -> Array:
        """Per frame: its weight, the weighted plain and centred ratios of each speaker, and the networks' outputs."""
        power, energy = band_power(frames), frames[:, -1]
        floor = minimum_filter1d(energy, HISTORY, mode="nearest", origin=(HISTORY - 1) // 2)
        weights = np.clip((energy - floor)[wanted, None] / _LOUD, _PAUSE_WEIGHT, 1)
        ratios = list(map(_frame_ratios, self._gaussians, self.world.features(power, wanted), changes))
        plain, centred = (weights * sum(ratios[first::2]) / len(self.world.cepstrals) for first in (0, 1))
        return np.concatenate((weights, plain, centred, *self.world.encoder.outputs(power, wanted)), axis=1)

    def _of_windows(self, embeddings: list[Array], window: int, rows: Array, wanted: slice) -> Array:
        ends, speakers = np.arange(wanted.start, wanted.stop), len(embeddings[0])
        means = means_up_to(rows[:, : 1 + 2 * speakers], ends, window)
        ratios = means[:, 1:] / means[:, :1]
        # The first outputs are left out, so that the networks see no further before the window than after it.
        pooled = means_up_to(rows[:, 1 + 2 * speakers :], ends, max(window - BEHIND + AHEAD, 1))
        outputs = np.split(pooled, len(embeddings), axis=1)
        members = zip(self.world.encoder.embedders, outputs, embeddings, strict=True)
        networks = np.mean([embedder.scores(own, enrolled) for embedder, own, enrolled in members], axis=0)
        return fuse(ratios[:, :speakers], ratios[:, speakers:], networks)


def _pieces(recordings: Iterable[Recording]) -> Iterator[tuple[Array, Array]]:
    for recording in recordings:
        for block in blocks(len(recording.frames), 4 * _BLOCK):
            yield band_power(recording.frames[block]), recording.speech[block]


def _frame_ratios(gaussians: Gaussians, frames: Array, changes: Sequence[Array]) -> Array:
    """log sum_c g_c exp(d_c) as in `GmmScorer`, limited: (T, S).

    The posteriors g taper to zero at the edge of the beam, so that rounding cannot make a score jump.
    """
    ratios = np.empty((len(frames), len(changes)), np.float32)
    for block, moments, densities in gaussians.products(frames):
        times, components, shares, _ = gaussians.posteriors(densities)
        shares = shares - np.float32(np.exp(-BEAM))
        times, components, shares = (values[shares > 0] for values in (times, components, shares))
        terms = np.empty((len(changes), len(times)), np.float32)
        for row, change in zip(terms, changes, strict=True):
            pair_products(moments, times, components, change, row)
        terms = np.exp(np.clip(terms, -30, BEAM + _FRAME_LIMIT)) * shares
        ratios[block] = np.log(np.add.reduceat(terms, np.searchsorted(times, np.arange(len(moments))), axis=1)).T
    return np.clip(ratios, -_FRAME_LIMIT, _FRAME_LIMIT)
