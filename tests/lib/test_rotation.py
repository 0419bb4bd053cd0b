import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tradewind.gmm.rotation import diagonalising_rotation


def mixed_classes(random, frames):
    """Classes that have diagonal covariances until one matrix mixes their columns."""
    classes, mixing = np.arange(frames) % 6, np.eye(4) + random.normal(0, 0.4, (4, 4))
    sources = random.normal(size=(frames, 4)) * np.exp(random.normal(size=(6, 4)))[classes]
    return (sources + random.normal(size=(6, 4))[classes]) @ mixing, classes, mixing


def log_likelihood(frames, classes, rotation):
    variances = [(frames[classes == index] @ rotation).var(axis=0) for index in range(6)]
    return np.linalg.slogdet(rotation)[1] - np.log(variances).sum(axis=1).mean() / 2


def test_finds_the_axes_that_the_classes_share():
    frames, classes, mixing = mixed_classes(np.random.default_rng(0), 30_000)
    gains = np.sort(np.abs(mixing @ diagonalising_rotation(frames, classes, 100)), axis=0)
    assert (gains[-2] < 0.05 * gains[-1]).all()


@given(st.integers(0, 1000))
def test_the_likelihood_rises(seed):
    frames, classes, _ = mixed_classes(np.random.default_rng(seed), 6000)
    rising = [log_likelihood(frames, classes, diagonalising_rotation(frames, classes, n)) for n in (0, 1, 5)]
    assert rising[0] < rising[1] < rising[2] + 1e-3


def test_survives_a_constant_column_and_classes_of_one_frame():
    frames = np.random.default_rng(0).normal(size=(20, 4)) * [1, 1, 1, 0]
    for classes in (np.arange(20) // 10, np.arange(20)):
        assert np.linalg.matrix_rank(diagonalising_rotation(frames, classes)) == 4
