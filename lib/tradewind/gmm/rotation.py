"""The linear transform under which diagonal covariances lose least (MLLT, or one semi-tied covariance)."""

import numpy as np

from tradewind.arrays import Array, groups

_RIDGE = 1e-6  # share of the mean variance; a constant column must not make a covariance singular


def diagonalising_rotation(frames: Array, classes: Array, iterations: int = 20) -> Array:
    """R (D, D) such that frames (T, D) @ R fit one diagonal Gaussian for each of their classes (T,) best.

    With class shares p and covariances S, the columns r maximise log |det R| - sum_k p_k sum_r log(r' S_k r) / 2.
    Each in turn is set to its optimum given the others and the variances, so the likelihood never falls.
    """
    shares, covariances = _class_covariances(frames, classes)
    rotation = np.eye(frames.shape[1])
    for _ in range(iterations):
        variances = (covariances @ rotation * rotation).sum(axis=1)  # (K, D)
        for column, scatter in enumerate(np.tensordot(shares / variances.T, covariances, 1)):
            cofactors = np.linalg.inv(rotation)[column]
            direction = np.linalg.solve(scatter, cofactors)
            rotation[:, column] = direction / np.sqrt(direction @ cofactors)
    return rotation


def _class_covariances(frames: Array, classes: Array) -> tuple[Array, Array]:
    """Shares (K,) and covariances (K, D, D), each drawn towards their mean as if by D more frames."""
    dimension, members = frames.shape[1], [frames[rows].astype(np.float64) for _, rows in groups(classes)]
    counts = np.array([len(own) for own in members])
    scatters = np.stack([deviations.T @ deviations for deviations in (own - own.mean(axis=0) for own in members)])
    pooled = scatters.sum(axis=0) / len(frames)
    pooled += _RIDGE * (np.trace(pooled) / dimension + _RIDGE) * np.eye(dimension)
    return counts / len(frames), (scatters + dimension * pooled) / (counts + dimension)[:, None, None]
