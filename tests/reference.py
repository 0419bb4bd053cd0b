"""The papers' equations, written plainly in float64."""

import numpy as np
from scipy.special import logsumexp


def log_densities(gmm, frames):
    """log(w N(x)) of frames (T, D) under mixtures (..., C): (T, ..., C)."""
    frames = np.asarray(frames, np.float64).reshape(len(frames), *[1] * gmm.weights.ndim, -1)
    exponents = (frames - gmm.means) ** 2 / gmm.variances + np.log(2 * np.pi * gmm.variances)
    return np.log(gmm.weights) - exponents.sum(axis=-1) / 2


def state_outputs(mixtures, frames):
    """The log of Eq. 7's output term: (T, L). The edge frame repeats at the ends of the recording."""
    by_offset = logsumexp(log_densities(mixtures, frames), axis=-1)
    offsets, times = len(mixtures.weights), np.arange(len(frames))
    return np.mean([by_offset[np.clip(times + k - offsets // 2, 0, len(frames) - 1), k] for k in range(offsets)], 0)


def viterbi(outputs, transitions):
    """Eqs. 7 and 15 with equally likely start states: the best path's log-likelihood, and the path."""
    phi, pointers = outputs[0], []
    for output in outputs[1:]:
        candidates = phi[:, None] + np.log(transitions)
        pointers.append(candidates.argmax(axis=0))
        phi = candidates.max(axis=0) + output
    path = [phi.argmax()]
    for pointer in reversed(pointers):
        path.append(pointer[path[-1]])
    return phi.max(), np.array(path[::-1])


def codebook_labels(codebook, frames):
    return ((frames[:, None] - codebook.means) ** 2 / codebook.variances).sum(axis=-1).argmin(axis=1)


def window_ratios(world, speaker, frames, spans):
    """Eq. 14 for each span of frames on its own, for a TC-HMM or TC-VQ world and a speaker's mixtures."""
    labels = codebook_labels(world.codebook, frames)

    def likelihoods(mixtures):
        outputs = state_outputs(mixtures, frames)
        if world.transitions is None:
            return np.array([outputs[span, labels[span]].mean() for span in spans])
        return np.array([viterbi(outputs[span], world.transitions)[0] / len(span) for span in spans])

    return likelihoods(speaker) - likelihoods(world.mixtures)
