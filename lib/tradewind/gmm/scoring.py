"""Log-likelihood ratios of adapted mixtures, on a shortlist of components that the world chooses once per frame."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tradewind.arrays import Array, blocks
from tradewind.frontend.settings import Windows
from tradewind.gmm.density import Gaussians, coefficients_of
from tradewind.gmm.kernels import pair_products
from tradewind.gmm.model import Gmm
from tradewind.gmm.settings import Shortlisting
from tradewind.jit import exp_negative, kernel, larger
from tradewind.recording import Recording, window_means

_SPAN = 8192  # frames whose shortlists are held at once


class Shortlist(NamedTuple):
    """P (frame, component) pairs; frame t owns those from bounds[t] to bounds[t + 1]."""

    moments: Array  # (T, 2D + 1)
    frames: Array  # (P,)
    components: Array  # (P,)
    log_shares: Array  # (P,) the world's log posteriors
    bounds: Array  # (T + 1,)
    remainder: Array  # (T,) the world's posterior outside the shortlist


class GmmScorer:
    """Per frame, log p(x | speaker) - log p(x | world) (Larcher et al., Eq. 6).

    With the world's posteriors g this is log sum_c g_c exp(d_c), where d_c is the speaker's log density in component
    c less the world's. Components outside the shortlist are taken as unadapted, d_c = 0.
    """

    def __init__(self, world: Gmm, settings: Shortlisting) -> None:
        self.world, self.top = world, settings.top
        self._gaussians = Gaussians.of(world, settings.exact)
        self._coefficients = coefficients_of(world, self._gaussians.centre)

    def prepare(self, speaker: Gmm) -> Array:
        """The coefficients of d: (C, 2D + 1), or about half as wide where the variances are the world's."""
        difference = coefficients_of(speaker, self._gaussians.centre) - self._coefficients
        if np.array_equal(speaker.variances, self.world.variances):
            # The columns past D + 1 are zero; a multiple of 8 leaves the kernel no scalar tail.
            difference = difference[:, : (self.world.dimension + 8) // 8 * 8]
        return np.ascontiguousarray(difference, self._gaussians.dtype)

    def score(self, recording: Recording, speakers: Sequence[Array], windows: Windows | None) -> tuple[Array, Array]:
        """Mean ratios over the speech frames (S,), and over all the frames of each window (S, W)."""
        if windows is None:
            ratios = self.frame_ratios(recording.speech_frames, speakers)
            return ratios.mean(axis=1, dtype=np.float64), ratios[:, :0]
        ratios = self.frame_ratios(recording.frames, speakers)
        whole = ratios[:, recording.speech].sum(axis=1, dtype=np.float64) / max(recording.speech.sum(), 1)
        return whole, window_means(ratios.T, windows).T

    def frame_ratios(self, frames: Array, speakers: Sequence[Array]) -> Array:
        """The ratio of each prepared speaker at each frame (T, D): (S, T)."""
        ratios = np.empty((len(speakers), len(frames)), self._gaussians.dtype)
        for span in blocks(len(frames), _SPAN if np.isfinite(self._gaussians.beam) else 256):
            shortlist = self.shortlist(frames[span])
            for row, speaker in zip(ratios, speakers, strict=True):
                row[span] = shortlist_ratios(shortlist, speaker, shortlist.remainder)
        return ratios

    def shortlist(self, frames: Array) -> Shortlist:
        """The components within the beam of each frame's best, cut to the `top` likeliest if that is set."""
        parts = []
        for block, moments, densities in self._gaussians.products(frames):
            times, components, _, log_likelihoods = self._gaussians.posteriors(densities)
            log_shares = densities[times, components] - log_likelihoods.astype(densities.dtype)[times]
            parts.append((moments, times + np.int32(block.start), components, log_shares))
        moments, times, components, log_shares = map(np.concatenate, zip(*parts, strict=True))
        bounds, remainder = np.searchsorted(times, np.arange(len(frames) + 1)), np.zeros(len(frames))
        if self.top is not None:
            kept = _likeliest(log_shares, bounds, self.top, remainder)
            times, components, log_shares = times[kept], components[kept], log_shares[kept]
            bounds = np.searchsorted(times, np.arange(len(frames) + 1))
        return Shortlist(moments, times, components, log_shares, bounds, remainder)


def shortlist_ratios(shortlist: Shortlist, speaker: Array, outside: Array) -> Array:
    """log(sum over the shortlist of g_c exp(d_c) + outside) for each frame: (T,)."""
    terms, ratios = np.empty_like(shortlist.log_shares), np.empty(len(outside))
    pair_products(shortlist.moments, shortlist.frames, shortlist.components, speaker, terms)
    _log_sums(terms, shortlist.log_shares, shortlist.bounds, outside, ratios)
    return ratios


@kernel
def _log_sums(terms: Array, log_shares: Array, bounds: Array, outside: Array, sums: Array) -> None:
    for pair in range(len(terms)):
        terms[pair] += log_shares[pair]
    for frame in range(len(sums)):
        first, last = np.uint64(bounds[frame]), np.uint64(bounds[frame + 1])
        best = terms[first]
        for pair in range(first, last):
            best = larger(best, terms[pair])
        for pair in range(first, last):
            terms[pair] -= best
        sums[frame] = best
    for pair in range(len(terms)):  # one long loop, so that the exponential vectorises
        terms[pair] = exp_negative(terms[pair])
    for frame in range(len(sums)):
        total = terms.dtype.type(0)
        for pair in range(np.uint64(bounds[frame]), np.uint64(bounds[frame + 1])):
            total += terms[pair]
        sums[frame] += np.log(total)
        if outside[frame] > 0:
            sums[frame] = np.logaddexp(sums[frame], np.log(outside[frame]))


@kernel
def _likeliest(log_shares: Array, bounds: Array, top: int, remainder: Array) -> Array:
    """Mark each frame's `top` pairs, and add the shares of the others to its remainder."""
    kept = np.ones(len(log_shares), np.bool_)
    for frame in range(len(remainder)):
        shares = log_shares[bounds[frame] : bounds[frame + 1]]
        if len(shares) > top:
            for pair in np.argsort(shares)[: len(shares) - top]:
                kept[bounds[frame] + pair] = False
                remainder[frame] += np.exp(shares[pair])
    return kept
