"""A pretrained encoder's system from other people's speech: its crowd, calibration and thresholds."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tradewind.arrays import groups
from tradewind.errors import InputError
from tradewind.experiment.audio_root import is_audio_name
from tradewind.experiment.folders import files_by_person
from tradewind.experiment.protocol import Protocol
from tradewind.io.audio import AudioSource
from tradewind.live.system import Bundle, LiveSystem, WindowCalibration
from tradewind.neural.crowd import Crowd
from tradewind.neural.encoder import Encoder
from tradewind.neural.sampling import WINDOWS, Person, Sample
from tradewind.neural.trials import CrowdTrials, crowd_of, trials_among
from tradewind.recognisers.neural import NeuralRecogniser
from tradewind.scores.calibration import Calibration, train_calibration
from tradewind.scores.lock import Evidence
from tradewind.scores.thresholds import Thresholds
from tradewind.system.calibration import Condition, LengthCalibration
from tradewind.system.member import Member
from tradewind.system.model import System
from tradewind.system.pair_calibration import PairCalibration, pair_seconds

#: So that a profile, which carries the crowd, stays near 1 MB.
MOST_CROWD_BYTES = 1_026_000
FEWEST_PEOPLE = 3
_LENGTH_EDGES = (2.0, 4.0, 8.0)  # of pair_seconds, between the calibration's conditions
_ENOUGH_ACROSS_SESSIONS = 10  # people, for their targets alone to be used


def people_in(protocol: Protocol, population: int) -> list[Person]:
    """The cohort or background. Without one, every second model's enrolment, so that the rest can still be tested."""
    listed = protocol.training_list("cohort") or {name: protocol.enrol[name] for name in sorted(protocol.enrol)[::2]}
    people = []
    for name, segments in listed.items():
        sessions: dict[str, list[AudioSource]] = {}
        for segment in segments:
            sessions.setdefault(protocol.session_of(segment), []).append(protocol.audio[segment])
        people.append(Person.of(name, population, sessions))
    return people


def people_under(folder: Path) -> list[Person]:
    """From speaker/[session/]file audio, or one recording for each."""
    sessions: dict[str, dict[str, list[AudioSource]]] = {}
    for name, files in files_by_person(folder).items() if folder.is_dir() else ():
        for path in filter(is_audio_name, files):
            sessions.setdefault(name, {}).setdefault(str(path.parent), []).append(AudioSource(path))
    if not sessions:
        raise InputError(f"{folder} is not a folder of speaker/[session/]file audio")
    return [Person.of(name, 0, own) for name, own in sessions.items()]


def ready_made(encoder: Encoder, samples: Sequence[Sample]) -> System:
    if len(samples) < FEWEST_PEOPLE:
        raise InputError(f"thresholds need at least {FEWEST_PEOPLE} people; there are {len(samples)}")
    trials, conditions = trials_among(samples), []
    # Two recordings of one session are more alike than a system's users' will be.
    apart = np.array([sample.person.across_sessions for sample in samples])
    if apart.sum() >= _ENOUGH_ACROSS_SESSIONS:
        trials = trials.take((trials.model != trials.tested) | apart[trials.model])
    seconds = pair_seconds(trials.model_seconds, trials.test_seconds)
    for _, rows in groups(np.digitize(seconds, _LENGTH_EDGES)):
        if fitted := _fit(trials.take(rows), samples):
            conditions.append(Condition(float(np.median(seconds[rows])), *fitted))
    if not (conditions and (live := _fit(trials.take(trials.live), samples))):
        raise InputError(
            "calibration needs people with two recordings of a second or more, whom the encoder tells apart"
        )
    if len(conditions) > 1:
        conditions.append(_longer(*conditions[-2:]))
    slope = float(live[0].weights[0])
    windows = WindowCalibration(Evidence(-live[0].offset / slope, slope), live[1])
    return _system(encoder, crowd_of(samples), PairCalibration(tuple(conditions)), windows)


def with_impostors(system: System, samples: Sequence[Sample]) -> System:
    """They join the crowd; and if there are enough to meet each other, any threshold that they would pass rises."""
    recogniser, calibration = crowded_recogniser(system), system.required_calibration()
    assert system.live is not None and system.live.calibration is not None
    windows, conditions = system.live.calibration, list(calibration.conditions)
    if len(samples) >= FEWEST_PEOPLE:
        trials = trials_among(samples, recogniser.crowd)
        seconds = trials.model_seconds
        if isinstance(calibration, PairCalibration):
            seconds = pair_seconds(seconds, trials.test_seconds)
        nearest = np.abs(np.log(seconds[:, None] / [condition.seconds for condition in conditions])).argmin(axis=1)
        for index, condition in enumerate(conditions):
            raised = _raised(condition.thresholds, trials.take(nearest == index), samples, condition.calibration)
            conditions[index] = replace(condition, thresholds=raised)
        scale = Calibration(np.array([windows.evidence.slope]), -windows.evidence.slope * windows.evidence.neutral)
        windows = replace(windows, thresholds=_raised(windows.thresholds, trials.take(trials.live), samples, scale))
    crowd = crowd_of(samples, recogniser.crowd)
    return _system(recogniser.world, crowd, replace(calibration, conditions=tuple(conditions)), windows)


def crowded_recogniser(system: System) -> NeuralRecogniser:
    recogniser = system.members[0].recogniser
    if len(system.members) > 1 or not isinstance(recogniser, NeuralRecogniser) or recogniser.crowd is None:
        raise InputError(
            "this system has no crowd to add to; for a recipe's system, add the people to cohort.lst and make it "
            "again, or give their trials to CalibrateSystem"
        )
    return recogniser


def room_for(encoder: Encoder, earlier: Crowd | None, voices_each: int) -> int:
    """How many more people a crowd can take."""
    return (MOST_CROWD_BYTES // (2 * len(encoder.probe)) - (len(earlier.voices) if earlier else 0)) // voices_each


def _system(encoder: Encoder, crowd: Crowd, calibration: LengthCalibration, windows: WindowCalibration) -> System:
    recogniser, front_end = NeuralRecogniser.in_crowd(encoder, crowd), encoder.front_end
    live = Bundle(LiveSystem(front_end, recogniser, replace(WINDOWS, hop=recogniser.hop)), calibration=windows)
    return System((Member(front_end, recogniser),), calibration=calibration, live=live)


def _fit(trials: CrowdTrials, samples: Sequence[Sample]) -> tuple[Calibration, Thresholds] | None:
    """One calibration for all, with the thresholds of the hardest population. None if the trials cannot support it."""
    targets = trials.model == trials.tested
    if targets.all() or len(np.unique(trials.model[targets])) < 2:
        return None
    calibration, _ = train_calibration([trials.scores.astype(float)], targets)
    impostors = trials.take(~targets)
    if calibration.weights[0] <= 0 or (people := len(np.unique(impostors.tested))) < 2:
        return None
    ratios = calibration.apply([impostors.scores.astype(float)])
    pairs = groups(impostors.model * len(samples) + impostors.tested)
    safe = Thresholds.of([ratios[pair] for _, pair in pairs], people)
    return calibration, _raised(safe, trials, samples, calibration)


def _longer(shorter: Condition, longest: Condition) -> Condition:
    """Impostors' scores keep rising with length, so twice the longest that was measured takes one more such step."""
    scores = (shorter.thresholds.ratios - shorter.calibration.offset) / shorter.calibration.weights[0]
    step = np.maximum(longest.thresholds.ratios - longest.calibration.apply([scores]), 0)
    ratios = np.maximum.accumulate(longest.thresholds.ratios + step)
    return Condition(2 * longest.seconds, longest.calibration, Thresholds(longest.thresholds.rates, ratios))


def _raised(least: Thresholds, trials: CrowdTrials, samples: Sequence[Sample], calibration: Calibration) -> Thresholds:
    """As far as any one population's impostors need."""
    impostors = trials.take(trials.model != trials.tested)
    ratios = calibration.apply([impostors.scores.astype(float)])
    populations = np.array([sample.person.population for sample in samples])[impostors.model]
    needed = [np.quantile(ratios[rows], 1 - least.rates) for _, rows in groups(populations)]
    return Thresholds(least.rates, np.max([least.ratios, *needed], axis=0))
