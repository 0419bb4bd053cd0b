from itertools import pairwise

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from tradewind.backend.covariances import Covariances, SpeakerSums
from tradewind.backend.plda import Plda, adapted, em_step, regularised, start_plda
from tradewind.backend.scoring import Cosine, Mahalanobis, TwoCovariance
from tradewind.backend.settings import Transforming
from tradewind.backend.transforms import lda_step, radial_step, train_chain, wccn_step
from tradewind.batch import vectors as bulk
from tradewind.batch.workers import Workers
from tradewind.scores.trials import Trials


def random_plda(random, dimension=6, speaker_rank=3, channel_rank=2):
    root = random.normal(0, 0.3, (dimension, dimension))
    loadings = [random.normal(0, 1, (dimension, rank)) for rank in (speaker_rank, channel_rank)]
    return Plda(random.normal(0, 3, dimension), *loadings, root @ root.T + 0.2 * np.eye(dimension))


def draw(random, plda, counts):
    speakers = np.repeat(np.arange(len(counts)), counts)
    voices = random.standard_normal((len(counts), plda.speaker.shape[1])) @ plda.speaker.T
    return voices[speakers] + random.multivariate_normal(plda.mean, plda.within, len(speakers)), speakers


def one_speaker(vectors, mean, between, within):
    """The log density of vectors that share a speaker, as one joint Gaussian."""
    n = len(vectors)
    covariance = np.kron(np.ones((n, n)), between) + np.kron(np.eye(n), within)
    return multivariate_normal(np.tile(mean, n), covariance).logpdf(np.ravel(vectors))


def score_matrix(scorer, means, counts, tests):
    return scorer.models(means, counts) @ scorer.tests(tests, counts).T


@pytest.fixture
def data():
    random = np.random.default_rng(1)
    return draw(random, random_plda(random), random.integers(1, 7, 60))


@pytest.mark.parametrize("ranks", [(6, 0), (3, 2), (1, 6), (0, 2)])
def test_plda_scores_are_the_joint_gaussian_likelihood_ratio(ranks):
    random = np.random.default_rng(0)
    plda, counts = random_plda(random, 6, *ranks), np.array([1, 4, 2, 4])
    (vectors, speakers), (tests, _) = draw(random, plda, counts), draw(random, plda, [1, 1, 1])
    models, law = [vectors[speakers == model] for model in range(4)], (plda.mean, plda.between, plda.within)
    expected = [
        [one_speaker([*model, test], *law) - one_speaker(model, *law) - one_speaker([test], *law) for test in tests]
        for model in models
    ]
    means = np.array([model.mean(axis=0) for model in models])
    np.testing.assert_allclose(score_matrix(plda.scorer(), means, counts, tests), expected, atol=1e-9)


def test_the_other_scorers_follow_their_equations(data):
    c, (a, b), one = Covariances.of(*data), data[0][[0, -1]], np.ones(1, int)
    law = c.mean, c.between, c.within
    for scorer, expected in [
        (Cosine(), a @ b / np.sqrt((a @ a) * (b @ b))),
        (Mahalanobis(c.within), -0.5 * (a - b) @ np.linalg.solve(c.within, a - b)),
        (TwoCovariance(*law), one_speaker([a, b], *law) - one_speaker([a], *law) - one_speaker([b], *law)),
    ]:
        assert score_matrix(scorer, a[None], one, b[None]).item() == pytest.approx(expected, abs=1e-9)


def test_em_reports_the_true_likelihood_and_raises_it(data):
    (vectors, speakers), start = data, random_plda(np.random.default_rng(2))
    plda, sums, likelihoods = start, SpeakerSums.of(*data), []
    for _ in range(15):
        plda, likelihood = em_step(plda, sums)
        likelihoods.append(likelihood)
    direct = sum(one_speaker(vectors[speakers == s], start.mean, start.between, start.within) for s in range(60))
    assert likelihoods[0] == pytest.approx(direct / len(vectors))
    assert all(later > earlier for earlier, later in pairwise(likelihoods))


@pytest.mark.parametrize("ranks", [(3, 2), (6, 0)])
def test_training_recovers_the_model_that_drew_the_data(ranks):
    random = np.random.default_rng(3)
    true = random_plda(random)
    sums = SpeakerSums.of(*draw(random, true, random.integers(1, 6, 20_000)))
    plda = start_plda(sums, *ranks)
    for _ in range(10):
        plda, _ = em_step(plda, sums)
    plda = regularised(plda, sums, None)
    for name in ("mean", "between", "within"):
        assert np.linalg.norm(getattr(plda, name) - getattr(true, name)) < 0.03 * np.linalg.norm(getattr(true, name))


def test_adaptation_shares_out_only_the_extra_variance():
    random = np.random.default_rng(4)
    plda, direction = random_plda(random), np.array([3.0, 0, 0, 0, 0, 1])
    vectors, _ = draw(random, plda, np.ones(100_000, int))
    new = adapted(plda, vectors + 5 + np.outer(random.standard_normal(len(vectors)), direction), 0.75)
    np.testing.assert_allclose(new.mean, plda.mean + 5, atol=0.05)
    np.testing.assert_allclose(new.within - plda.within, 0.75 * np.outer(direction, direction), atol=0.15)
    np.testing.assert_allclose(new.between - plda.between, 0.25 * np.outer(direction, direction), atol=0.05)
    narrower = adapted(plda, vectors / 2, 0.75)
    np.testing.assert_allclose([narrower.within, narrower.between], [plda.within, plda.between], atol=1e-9)


def test_each_transform_whitens_what_it_should(data):
    vectors, speakers = data
    c = Covariances.of(*data)
    np.testing.assert_allclose(c.within + c.between, np.cov(vectors.T, bias=True))
    per_speaker = np.mean([np.cov(vectors[speakers == s].T, bias=True) for s in range(60) if sum(speakers == s) > 1], 0)
    per_speaker *= np.mean(np.bincount(speakers) > 1)
    for step, covariance in [
        (radial_step(vectors, None), c.within + c.between),
        (radial_step(*data), c.within),
        (wccn_step(*data), per_speaker),
    ]:
        np.testing.assert_allclose(step.matrix @ covariance @ step.matrix.T, np.eye(6), atol=1e-9)
    ratio = np.linalg.solve(c.within, c.between)
    leading, axes = np.sort(np.linalg.eigvals(ratio).real)[:-3:-1], lda_step(*data, 2).matrix.T
    np.testing.assert_allclose(ratio @ axes, axes * leading, atol=1e-9)


def test_efr_converges_to_a_centred_sphere(data):
    moved = train_chain(*data, Transforming(iterations=30, shrinkage=0)).apply(data[0])
    np.testing.assert_allclose(np.linalg.norm(moved, axis=1), 1)
    np.testing.assert_allclose(moved.T @ moved / len(moved), np.eye(6) / 6, atol=1e-4)


@pytest.mark.parametrize("listed", [20, 3000])
def test_sparse_and_tiled_lists_get_the_same_products(listed, monkeypatch):
    monkeypatch.setattr(bulk, "_TILE_CELLS", 1000)
    random = np.random.default_rng(5)
    models, tests = random.standard_normal((40, 5)), random.standard_normal((90, 5))
    trials = Trials.crossing(range(40), range(90)).take(random.permutation(3600)[:listed])
    scores = bulk.listed_scores(models, tests, trials, Workers(2), np.float64)
    np.testing.assert_allclose(scores, (models @ tests.T)[trials.models, trials.segments])
