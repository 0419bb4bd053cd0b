"""PLDA (ALIZE paper, Eq. 10): vector = mean + F speaker factors + G channel factors + residual."""

from dataclasses import dataclass, replace

import numpy as np

from tradewind.arrays import Array
from tradewind.backend.covariances import SpeakerSums, factor, shrinkage_share, shrunk, spectrum, whitening
from tradewind.backend.scoring import TwoCovariance

_FLOOR = 1e-6  # least residual variance, as a share of the data's mean variance


@dataclass(frozen=True)
class Plda:
    mean: Array  # (D,)
    speaker: Array  # (D, r) F
    channel: Array  # (D, c) G
    residual: Array  # (D, D) Sigma

    @property
    def between(self) -> Array:
        return self.speaker @ self.speaker.T

    @property
    def within(self) -> Array:
        return self.channel @ self.channel.T + self.residual

    def scorer(self) -> TwoCovariance:
        return TwoCovariance(self.mean, self.between, self.within)


def start_plda(data: SpeakerSums, speaker_rank: int, channel_rank: int) -> Plda:
    """A start from the sample covariances, so that training draws no numbers. Ranks are capped at the dimension."""
    within = data.within_scatter / data.within_freedom
    channel = factor(within / 2, channel_rank)
    speaker = factor(data.between_scatter / data.vectors, speaker_rank)
    return Plda(data.mean, speaker, channel, _floored(within - channel @ channel.T, data))


def em_step(plda: Plda, data: SpeakerSums, per_vector: bool = False) -> tuple[Plda, float]:
    """One EM iteration with minimum divergence, and the old model's log-likelihood per vector.

    Minimum divergence counts each speaker once, which keeps the likelihood rising; `per_vector` counts each vector.
    """
    total, counts, rank = data.vectors, data.counts, plda.speaker.shape[1]
    offset = data.mean - plda.mean
    sums, scatter = data.sums + np.outer(counts, offset), data.scatter + total * np.outer(offset, offset)

    # Speaker factors y, with the channel integrated out. One eigendecomposition serves every count.
    precision = np.linalg.inv(plda.within)
    gains, axes = spectrum(plda.speaker.T @ precision @ plda.speaker)
    evidence, spreads = sums @ (precision @ plda.speaker @ axes), 1 / (1 + np.outer(counts, gains))
    factors = (evidence * spreads) @ axes.T
    fit = np.sum(np.log(spreads) + evidence**2 * spreads) - np.sum(precision * scatter)
    likelihood = 0.5 * (fit / total - np.linalg.slogdet(2 * np.pi * plda.within)[1])

    def moment_of_speakers(weights: Array) -> Array:
        return (axes * (weights @ spreads)) @ axes.T + (factors.T * weights) @ factors

    # Channel factors z = gain (x - F y) are linear in x and y, so their moments follow from those.
    yy, xy = moment_of_speakers(counts), sums.T @ factors
    gain = plda.channel.T @ precision
    xz, yz = (scatter - xy @ plda.speaker.T) @ gain.T, (xy.T - yy @ plda.speaker.T) @ gain.T
    zz = total * (np.eye(len(gain)) - gain @ plda.channel) + gain @ (xz - plda.speaker @ yz)

    cross = np.hstack((xy, xz))
    loadings = np.linalg.solve(np.block([[yy, yz], [yz.T, zz]]), cross.T).T
    residual = _floored((scatter - loadings @ cross.T) / total, data)

    shares = counts / total if per_vector else np.full(len(counts), 1 / len(counts))
    y, z = shares @ factors, gain @ (offset - plda.speaker @ (counts @ factors) / total)
    speaker = loadings[:, :rank] @ np.linalg.cholesky(moment_of_speakers(shares) - np.outer(y, y))
    channel = loadings[:, rank:] @ np.linalg.cholesky(zz / total - np.outer(z, z))
    return Plda(plda.mean + loadings @ np.r_[y, z], speaker, channel, residual), float(likelihood)


def regularised(plda: Plda, data: SpeakerSums, shrinkage: float | None) -> Plda:
    """Both covariances shrunk, so that directions in which the training speakers happen not to vary still count."""
    if shrinkage == 0:
        return plda
    rank, within = plda.speaker.shape[1], shrunk(plda.within, data.within_freedom, shrinkage)
    speaker = factor(shrunk(plda.between, len(data.counts) - 1, shrinkage), rank)
    # G shrinks by the share that W did, which leaves the residual positive definite.
    channel = plda.channel * np.sqrt(1 - shrinkage_share(len(within), data.within_freedom, shrinkage))
    return Plda(plda.mean, speaker, channel, within - channel @ channel.T)


def adapted(plda: Plda, vectors: Array, within_share: float, shrinkage: float | None = 0) -> Plda:
    """The model moved to the mean of unlabelled vectors (N, D), and widened wherever they vary more than it expects."""
    mean, white = vectors.mean(axis=0), whitening(plda.between + plda.within)
    centred = (vectors - mean) @ white.T
    variances, axes = spectrum(shrunk(centred.T @ centred / len(vectors), len(vectors) - 1, shrinkage))
    root = np.linalg.solve(white, axes * np.sqrt(np.maximum(variances - 1, 0)))
    excess = root @ root.T
    speaker = factor(plda.between + (1 - within_share) * excess, len(mean))
    return replace(plda, mean=mean, speaker=speaker, residual=plda.residual + within_share * excess)


def _floored(covariance: Array, data: SpeakerSums) -> Array:
    values, axes = spectrum(covariance)
    return (axes * np.maximum(values, _FLOOR * np.trace(data.scatter) / (data.vectors * len(values)))) @ axes.T
