import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import isotonic_regression, minimize

from tradewind.scores import summary
from tradewind.scores.calibration import train_calibration
from tradewind.scores.conditions import Conditions
from tradewind.scores.metrics import Curve, Population
from tradewind.scores.settings import Cost, Measuring
from tradewind.scores.summary import Measured, Yardstick
from tradewind.scores.trials import Trials

tied_scores = st.lists(st.integers(-6, 6), min_size=1, max_size=30).map(lambda values: np.array(values, float))


def plain_figures(scores, targets, weights):
    """Every threshold, one by one."""
    thresholds = [*np.unique(scores), np.inf]
    misses = np.array([np.average(scores[targets] < t, weights=weights[targets]) for t in thresholds])
    false_alarms = np.array([np.average(scores[~targets] >= t, weights=weights[~targets]) for t in thresholds])
    bits = np.logaddexp2(0, np.where(targets, -scores, scores) / np.log(2))
    cllr = sum(np.average(bits[kind], weights=weights[kind]) for kind in (targets, ~targets)) / 2
    eer = np.interp(0, misses - false_alarms, misses)
    return {"eer": eer, "min_dcf": (misses + 99 * false_alarms).min(), "cllr": cllr}


@given(tied_scores, tied_scores, tied_scores)
def test_a_curve_equals_a_sweep_of_weighted_trials(targets, some, others):
    curve = Curve.of(targets, Population([np.sort(some), np.sort(others)]))
    weights = np.concatenate([np.full(len(part), 1 / len(part)) for part in (targets, some, others)])
    plain = plain_figures(np.r_[targets, some, others], np.arange(len(weights)) < len(targets), weights)
    assert (curve.eer(), curve.min_dcf()) == pytest.approx((plain["eer"], plain["min_dcf"]))


@given(tied_scores, tied_scores)
def test_min_cllr_is_that_of_isotonic_regression(targets, nontargets):
    levels = np.unique(np.r_[targets, nontargets])
    hits, others = ((kind[:, None] == levels).mean(axis=0) for kind in (targets, nontargets))
    posteriors = isotonic_regression(hits / (hits + others), weights=hits + others).x
    bits = -hits[hits > 0] @ np.log2(posteriors[hits > 0]) - others[others > 0] @ np.log2(1 - posteriors[others > 0])
    assert Curve.of(targets, nontargets).min_cllr() == pytest.approx(bits / 2, abs=1e-9)


def test_bayes_thresholds_are_the_logs_of_nists_betas():
    betas = [np.exp(Cost.parse(text).threshold) for text in ("0.01,10,1", "0.001", "0.05")]
    assert betas == pytest.approx([9.9, 999, 19])


def speakers_and_scores(speakers, tests):
    """Every model meets every test, and some speakers are harder than others."""
    random = np.random.default_rng(0)
    names = [f"{speaker:03}" for speaker in range(speakers)]
    key = Trials.crossing(names, [f"{name}-{test}" for name in names for test in range(tests)])
    targets = key.models == key.segments // tests
    scores = random.normal(size=len(key)) + targets * random.normal(3, 1, speakers)[key.models]
    return Trials(key.model_ids, key.segment_ids, key.models, key.segments, targets, scores.astype(np.float32))


def test_each_resampling_equals_measuring_the_reweighted_trials():
    trials = speakers_and_scores(8, 6)
    yardstick = Yardstick(Conditions(trials, {}), Measuring(bootstrap=100))
    estimates = Measured(trials, yardstick).estimates
    for draw in range(5):
        counts = yardstick.draws.counts[:, draw + 1].astype(float)
        weights = counts[trials.models] * np.where(trials.targets, 1, counts[trials.segments // 6])
        for name, value in plain_figures(trials.scores.astype(float), trials.targets, weights).items():
            assert estimates.figures[name] + estimates.shifts[name][draw] == pytest.approx(value, abs=1e-5)


def test_thinning_a_long_list_barely_moves_its_intervals(monkeypatch):
    trials = speakers_and_scores(30, 100)
    yardstick = Yardstick(Conditions(trials, {}), Measuring(bootstrap=200))
    intervals = []
    for unthinned in (10**9, 20_000):
        monkeypatch.setattr(summary, "_UNTHINNED", unthinned)
        intervals.append(Measured(trials, yardstick).summary()["intervals"])
    assert intervals[0] != intervals[1]
    for name in ("eer", "min_dcf", "cllr"):
        np.testing.assert_allclose(intervals[1][name], intervals[0][name], atol=0.1 * np.ptp(intervals[0][name]))


def test_target_trials_and_meta_join_ids_into_speakers():
    pairs = [("a1", "x"), ("a2", "x"), ("a2", "y"), ("b", "z"), ("b", "x"), ("b", "p"), ("b", "q"), ("b", "r")]
    key = Trials.of(pairs, [True] * 4 + [False] * 4)
    speakers = Conditions(key, {"speaker": {"p": "Pat", "q": "Pat", "z": "Zoe"}}).speakers
    assert [speakers.names[code] for code in speakers.of_model] == ["a1", "a1", "Zoe"]
    assert [speakers.names[code] for code in speakers.of_segment] == ["a1", "a1", "Zoe", "Pat", "Pat", "r"]


@pytest.mark.parametrize("prior", [0.5, 0.01])
def test_calibration_minimises_the_prior_weighted_cross_entropy(prior):
    random = np.random.default_rng(0)
    targets = np.arange(3000) < 300
    scores = random.normal(size=(2, 3000)) + np.outer([2, 1], targets)

    def loss(point):
        logits = point[:2] @ scores + point[2] + np.log(prior / (1 - prior))
        return np.logaddexp(0, -logits[targets]).mean() + (1 / prior - 1) * np.logaddexp(0, logits[~targets]).mean()

    calibration, separable = train_calibration(list(scores), targets, prior)
    assert not separable
    np.testing.assert_allclose([*calibration.weights, calibration.offset], minimize(loss, np.zeros(3)).x, atol=1e-3)
    rescaled = [scores[0] * 1e4 + 1e7, scores[1] * 1e-4, scores[1], np.ones(3000)]
    ratios = train_calibration(rescaled, targets, prior)[0].apply(rescaled)
    np.testing.assert_allclose(ratios, calibration.apply(list(scores)), atol=1e-4)
