from itertools import combinations_with_replacement

import numpy as np
import pytest
from sklearn.svm import SVC

from support import random_gmm
from tradewind.batch import svm
from tradewind.batch.workers import Workers
from tradewind.errors import InputError
from tradewind.gmm.model import Gmm
from tradewind.scores.trials import Trials
from tradewind.svm.settings import Margin
from tradewind.svm.supervectors import Glds, mean_supervector


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(svm, "_BLOCK_BYTES", 20_000)


def rows_of(matrix):
    return lambda ids: matrix[[int(name) for name in ids]]


def named(*span):
    return [str(row) for row in range(*span)]


def test_supervector_distance_is_the_bound_on_divergence():
    random = np.random.default_rng(0)
    world = random_gmm(random, (5,), 3)
    first, second = (Gmm(world.weights, random.normal(size=(5, 3)), world.variances) for _ in range(2))
    bound = world.weights @ ((first.means - second.means) ** 2 / world.variances).sum(axis=1)
    assert np.sum((mean_supervector(first, world) - mean_supervector(second, world)) ** 2) == pytest.approx(bound)


@pytest.mark.parametrize("degree", [1, 2, 3])
def test_glds_is_the_scaled_mean_of_every_monomial(degree):
    frames = np.random.default_rng(0).normal(0.5, 1.2, (700, 3))
    powers = [np.bincount(m, minlength=4)[1:] for m in combinations_with_replacement(range(4), degree)][1:]
    normal_moments = np.array([1, 0, 1, 0, 3, 0, 15])
    expected = [
        ((frames**p).prod(axis=1).mean() - normal_moments[p].prod()) / np.sqrt(normal_moments[2 * p].prod())
        for p in powers
    ]
    glds = Glds(Gmm(np.ones(1), np.zeros((1, 3)), np.ones((1, 3))), degree)
    np.testing.assert_allclose(glds([frames[:100], frames[100:]]), expected, atol=0.04)  # its scales are sampled


@pytest.mark.parametrize("speakers", [4, 60])
def test_nuisance_directions_are_singular_vectors_of_the_deviations(speakers):
    random = np.random.default_rng(1)
    bounds = np.cumsum([0, *random.integers(1, 7, speakers)])
    vectors = random.normal(3, 1, (bounds[-1], 50)) * np.linspace(1, 3, 50)
    groups = list(map(named, bounds[:-1], bounds[1:]))
    own = [rows_of(vectors)(group) for group in groups if len(group) > 1]
    _, values, directions = np.linalg.svd([x - (s.sum(axis=0) - x) / (len(s) - 1) for s in own for x in s])
    found = svm.train_nuisance(rows_of(vectors), groups, 3, Workers(2))
    np.testing.assert_allclose(found.singular_values, values[:3])
    np.testing.assert_allclose(abs(found.directions @ directions[:3].T), np.eye(3), atol=1e-8)


def test_nuisance_rank_stops_at_what_the_data_spans():
    vectors = np.random.default_rng(2).normal(size=(3, 20)).astype(np.float32)[[0, 1, 1, 2, 2]]
    assert len(svm.train_nuisance(rows_of(vectors), [named(3), named(3, 5)], 10, Workers(1)).directions) == 1
    with pytest.raises(InputError, match="all alike"):
        svm.train_nuisance(rows_of(vectors), [named(3, 5)], 10, Workers(1))


def test_machines_solve_the_whole_problem_without_their_own_speaker():
    vectors = np.random.default_rng(3).normal(size=(1010, 30))
    vectors[:10] += 0.3
    impostors = {"alias": named(4, 10), "model": ["10"], "listed": ["11"], "rest": named(12, 1010)}
    described = {"model": "ann", "11": "ann"}
    margin = Margin(cost=0.05, target_penalty=200)
    [(_, plane)] = svm.train_machines(rows_of(vectors), {"model": named(5)}, impostors, margin, Workers(2), described)
    whole = SVC(kernel="linear", C=0.05, class_weight={1: 200}, tol=1e-6)
    whole.fit(np.delete(vectors, np.s_[5:12], axis=0), np.repeat([1, -1], [5, 998]))
    np.testing.assert_allclose(plane, np.append(whole.coef_[0], -whole.intercept_), atol=1e-3)


def test_scores_are_those_of_the_listed_pairs():
    random = np.random.default_rng(4)
    planes, tests = random.normal(size=(30, 201)), random.normal(size=(40, 200))
    trials = Trials.crossing(named(30), named(40)).take(random.permutation(1200)[:300])
    usable = np.arange(300) > 4
    scores = svm.machine_scores(rows_of(planes), rows_of(tests), trials, usable, Workers(2))
    expected = (planes[:, :-1] @ tests.T - planes[:, -1:])[trials.models, trials.segments]
    np.testing.assert_allclose(scores, np.where(usable, expected, np.nan))
