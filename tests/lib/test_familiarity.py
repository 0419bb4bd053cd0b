from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tradewind
from live_support import RATE, owner, speech
from tradewind.frontend.chain import FrontEnd
from tradewind.frontend.settings import Cepstra, Detection, FilterBank
from tradewind.frontend.traits import TRAIT_COUNT, traits_of
from tradewind.io.samples import analysed
from tradewind.scores.calibration import Calibration
from tradewind.scores.thresholds import Thresholds
from tradewind.system.calibration import Condition, LengthCalibration
from tradewind.system.familiarity import Measured, UsualTraits
from tradewind.system.records import Gallery, Heard

ANALYSES = [
    Cepstra(),
    Cepstra(cepstra=5, filters=10),
    Cepstra(filters=72, cepstra=72, deltas=0),
    FilterBank(sample_scale=32768.0),
]


def traits(samples, analysis, detection=None):
    return traits_of(analysed((samples, RATE), FrontEnd(analysis, detection)), analysis)


@pytest.mark.parametrize("analysis", [*ANALYSES, Cepstra(energy=False)])
def test_traits_do_not_depend_on_loudness(small, analysis):
    loud, quiet = (traits(gain * speech("target"), analysis) for gain in (8, 2))
    assert loud.shape == (TRAIT_COUNT,)
    assert quiet == pytest.approx(loud, abs=0.05)


def test_padding_with_digital_silence_changes_traits_little(small):
    plain, padded = (traits(np.pad(speech("target"), room), Cepstra(), Detection()) for room in (0, RATE))
    assert padded == pytest.approx(plain, abs=0.05)


@pytest.mark.parametrize("frames", [1, 2, 5])
def test_a_few_frames_have_finite_traits(frames):
    samples = np.random.default_rng(0).normal(0, 0.1, 120 + 80 * frames)
    assert np.isfinite(traits(samples, Cepstra())).all()


def people(count, random, shift=0.0):
    return [Measured(random.normal(shift, 1, (2, TRAIT_COUNT)), np.full(2, 10.0)) for _ in range(count)]


@pytest.mark.parametrize("count", [5, 30, 300])
def test_new_people_of_the_same_kind_are_familiar_and_distant_ones_are_not(count):
    random = np.random.default_rng(0)
    usual = UsualTraits.of(people(count, random))
    assert np.median(usual.familiarity(Measured.joined(people(200, random)))) > 0.95
    assert not usual.familiarity(Measured.joined(people(200, random, shift=8))).any()


def test_identical_recordings_still_give_a_model():
    same = Measured(np.ones((1, TRAIT_COUNT)), np.ones(1))
    assert UsualTraits.of([same, same]).familiarity(same) == 1


@given(st.floats(0, 5), st.floats(-20, 200), st.sampled_from([0.5, 0.2, 0.01, 1e-5]))
def test_unfamiliar_audio_never_raises_a_ratio_or_turns_a_refusal_into_a_match(distance, score, rate):
    thresholds = Thresholds(np.array([0.5, 0.2, 0.01]), np.array([-3.0, -1.5, 2.5]))
    plain = LengthCalibration((Condition(10.0, Calibration(np.ones(1), 0.0), thresholds),))
    wary = replace(plain, usual=UsualTraits(np.zeros(1), np.eye(1)))
    trial = Gallery(["me"], np.array([10.0]), (), np.array([[distance]])), Heard(5.0, (), np.array([distance]))
    (plain_ratio, plain_threshold), (ratio, threshold) = (
        (own.ratios(np.array([score]), *trial)[0], own.thresholds(rate, *trial)[0]) for own in (plain, wary)
    )
    assert ratio <= plain_ratio
    assert ratio < threshold or plain_ratio >= plain_threshold
    highest = -4 + 50 * (plain_threshold + 4)  # 50 times as far above the usual impostor, who is at -4
    assert ratio < threshold or distance < 3 or score >= highest - 1e-9
    if distance < 1:
        assert (ratio, threshold) == pytest.approx((plain_ratio, plain_threshold))


def test_a_threshold_stops_rising_at_the_least_familiarity():
    condition = Condition(10.0, Calibration(np.ones(1), 0.0), Thresholds(np.array([0.5, 0.01]), np.array([-3.0, 2.0])))
    calibration = LengthCalibration((condition,), UsualTraits(np.zeros(1), np.eye(1), least_familiarity=0.5))
    gallery = Gallery(["me"], np.array([100.0]), (), np.array([[9.0]]))
    # The usual impostor is at -4, so 6 below the threshold.
    assert calibration.thresholds(0.01, gallery, Heard(5.0, (), np.zeros(1))) == pytest.approx([-4 + 2 * 6])


def test_a_profile_without_traits_is_judged_by_the_test_alone(systems):
    system, files = tradewind.load("gmm-system.h5"), owner()[1]
    heard, me = system.hear(files[2]), replace(system.enrol(files[:2]), traits=None)
    alone = system.calibration.usual.familiarity(Measured(heard.traits[None], np.array([heard.seconds])))
    assert system.verify(me, files[2]).familiarity == pytest.approx(alone[0])


def test_an_update_does_not_give_such_a_profile_the_new_traits(systems):
    system, files = tradewind.load("gmm-system.h5"), owner()[1]
    assert system.update(replace(system.enrol(files[:2]), traits=None), files[2]).traits is None


@given(st.floats(0, 5), st.integers(0, 2**32 - 1))
def test_unfamiliar_audio_ranks_people_as_their_scores_do(distance, seed):
    random = np.random.default_rng(seed)
    condition = Condition(10.0, Calibration(np.ones(1), 0.0), Thresholds(np.array([0.5]), np.zeros(1)))
    calibration = LengthCalibration((condition,), UsualTraits(np.zeros(1), np.eye(1)))
    gallery = Gallery(list("abcdefgh"), np.full(8, 10.0), (), random.uniform(0, 5, (8, 1)))
    scores = np.sort(random.normal(3, 5, 8))
    assert (np.diff(calibration.ratios(scores, gallery, Heard(5.0, (), np.array([distance])))) > 0).all()
