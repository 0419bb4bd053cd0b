"""Calibrating a system on a protocol of speakers whom it has not met."""

from dataclasses import replace

import numpy as np

from tradewind.arrays import Array, groups
from tradewind.batch.workers import Workers
from tradewind.errors import InputError, Unusable, count
from tradewind.experiment.protocol import Protocol
from tradewind.scores.calibration import train_calibration
from tradewind.scores.conditions import Conditions, Speakers
from tradewind.scores.thresholds import Thresholds
from tradewind.scores.trials import Trials, concatenate
from tradewind.system.calibration import Condition, LengthCalibration
from tradewind.system.model import System
from tradewind.system.scoring import score_trials
from tradewind.system.surveying import usual_traits

_ALONE = "\talone"  # ends the name of a model that is enrolled on one recording; no id in a list has a tab
_PEOPLE_PER_RATE = 0.2  # 1% needs 20
_FEWEST_TO_HALVE = 6  # impostors of a model


def fit_calibration(system: System, protocol: Protocol, workers: Workers, unusable: Unusable) -> LengthCalibration:
    """Every trial is scored twice: with its model's whole enrolment, and with one recording of it."""
    key = protocol.key or protocol.trials
    if key.targets is None:
        raise InputError("the held-out trials have no third column; label each target or nontarget")
    key = replace(key, conditions={})
    enrolments = dict(protocol.enrol)
    enrolments |= {model + _ALONE: [segments[len(segments) // 2]] for model, segments in protocol.enrol.items()}
    twice = concatenate([key, replace(key, model_ids=[model + _ALONE for model in key.model_ids])])
    described = protocol.meta.get("speaker")
    scored = score_trials(
        replace(system, calibration=None), protocol.audio, enrolments, twice, workers, unusable, described
    )
    unusable.settle()
    speakers = Conditions(key, protocol.meta).speakers
    within_gender = bool(protocol.meta.get("gender")) or "gender" in protocol.trials.conditions
    whole, alone = (replace(key, scores=scores) for scores in np.split(scored.scores, 2))
    longer, shorter = (
        float(np.median([seconds for model, seconds in scored.seconds.items() if model.endswith(_ALONE) == is_alone]))
        for is_alone in (False, True)
    )
    # From a little below the usual whole enrolment there is one calibration, so that it keeps a protocol's ranking.
    conditions = [_condition(whole, speakers.of_segment, within_gender, max(longer / 1.5, shorter * 1.01))]
    if longer > 1.5 * shorter:
        conditions.insert(0, _condition(alone, speakers.of_segment, within_gender, shorter))
    held_out, background = _segments_by_person(protocol, key, speakers), list(protocol.background.values())
    usual = usual_traits(system.members[0].frontend, protocol.audio, held_out, background, workers)
    least = min(member.recogniser.least_familiarity for member in system.members)
    return LengthCalibration(tuple(conditions), replace(usual, least_familiarity=least))


def require_unmet(system: System, protocol: Protocol) -> None:
    """Impostors whom a system was trained on score too low, so its thresholds would let new ones in."""
    tests = protocol.trials.segment_ids
    met = set(tests).intersection((system.met or "").split())
    if len(met) > len(tests) / 2:  # a few ids may be reused by chance
        raise InputError(
            f"the system was trained on {len(met):,} of these {count(len(tests), 'test')}, such as {min(met)}; give "
            "other speakers, or a --twin that has not met these. If only the ids are the same, pass --unchecked"
        )


def _segments_by_person(protocol: Protocol, key: Trials, speakers: Speakers) -> list[list[str]]:
    segments: dict[int, list[str]] = {}
    for model, person in zip(key.model_ids, speakers.of_model.tolist(), strict=True):
        segments.setdefault(person, []).extend(protocol.enrol.get(model, ()))
    for test, person in zip(key.segment_ids, speakers.of_segment.tolist(), strict=True):
        segments.setdefault(person, []).append(test)
    return list(segments.values())


def _condition(trials: Trials, speakers: Array, within_gender: bool, seconds: float) -> Condition:
    assert trials.scores is not None
    trials = trials.take(np.isfinite(trials.scores))
    assert trials.scores is not None and trials.targets is not None
    impostors = _impostors(trials.take(~trials.targets), speakers, within_gender)
    targets = trials.scores[trials.targets]
    if len(impostors) < 2 or not len(targets):
        raise InputError("calibration needs target trials, and impostor trials of at least two held-out speakers")
    scores = np.concatenate([targets, *impostors])
    labels, people = np.arange(len(scores)) < len(targets), max(len(set(speakers[trials.segments].tolist())), 2)
    # Now and then a person's other session scores as a stranger's. Among so many people, half of one may be missed.
    calibration, _ = train_calibration([scores], labels, doubt=0.5 / (people + 1))
    if calibration.weights[0] <= 0:
        raise InputError("the system cannot tell the held-out speakers apart; train it on more speech")
    thresholds = Thresholds.of([calibration.apply([own]) for own in impostors], people)
    # Few people cannot show a low rate, but true ratios reach log(1 / rate) no more often than that.
    fitted, _ = train_calibration([scores], labels)
    bound = calibration.apply([(-np.log(thresholds.rates) - fitted.offset) / fitted.weights[0]])
    raised = np.where(
        thresholds.rates * people < _PEOPLE_PER_RATE, np.maximum(thresholds.ratios, bound), thresholds.ratios
    )
    return Condition(seconds, calibration, replace(thresholds, ratios=raised))


def _impostors(trials: Trials, speakers: Array, within_gender: bool) -> list[Array]:
    """The scores of each pair of a model and another speaker.

    A real impostor is of the claimed speaker's gender. Where trials may cross genders, the half of a model's
    impostors who are least like it would halve the rate of false accepts, and are left out.
    """
    assert trials.scores is not None
    pairs = []
    for _, rows in groups(trials.models):
        own = [trials.scores[rows[members]] for _, members in groups(speakers[trials.segments[rows]])]
        own.sort(key=lambda scores: -scores.mean())
        pairs += own if within_gender or len(own) < _FEWEST_TO_HALVE else own[: (len(own) + 1) // 2]
    return pairs
