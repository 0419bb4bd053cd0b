import json
from pathlib import Path

import numpy as np
import pytest
import soundfile
from scipy.signal import fftconvolve

import tradewind
from support import refusal, run, text_scores, write

pytestmark = pytest.mark.usefixtures("systems")


def test_ratios_hold_on_other_speakers():
    ratios = text_scores(run("Verify --system gmm-system.h5 --protocol experiment/lists").out)
    labels = {
        (model, test): label for model, test, label in map(str.split, Path("trials.lst").read_text().splitlines())
    }
    errors = [(ratio > 0) != (labels[trial] == "target") for trial, ratio in ratios.items()]
    assert sum(errors) < 0.2 * len(errors)


def in_one_hall(protocol, folder):
    """A copy of a protocol whose recordings all have the same echo."""
    response = np.random.default_rng(0).normal(size=4000) * 1000.0 ** -np.linspace(0, 1, 4000) / 20
    for name in ("enrol.lst", "trials.lst"):
        write(f"{folder}/{name}", Path(protocol, name).read_text())
    audio = dict(map(str.split, Path(protocol, "audio.lst").read_text().splitlines()))
    for index, path in enumerate(audio.values()):
        samples, rate = soundfile.read(Path(protocol, path))
        soundfile.write(f"{folder}/{index}.wav", fftconvolve(samples, response)[: len(samples)], rate)
    write(f"{folder}/audio.lst", "".join(f"{segment} {index}.wav\n" for index, segment in enumerate(audio)))


def test_strangers_who_share_an_unknown_room_are_not_taken_for_one_person():
    in_one_hall("experiment/lists", "hall")
    system = tradewind.load("gmm-system.h5")
    answers = [system.verify(f"hall/{first}.wav", f"hall/{first + 6}.wav") for first in range(0, 90, 6)]
    assert np.median([answer.score for answer in answers]) > system.verify(*two_strangers()).score
    assert {answer.decision for answer in answers} == {"different"}
    assert max(answer.llr for answer in answers) < 1
    for command in ("hall/0.wav hall/1.wav", "--protocol hall"):
        assert "run CalibrateSystem on audio like them" in run(f"Verify --system gmm-system.h5 {command}").err
    assert "CalibrateSystem" not in run("Verify --system gmm-system.h5", *two_strangers()).err


def two_strangers():
    return [f"voices/voice00{number}/session1/take1.wav" for number in (4, 6)]


def test_calibrating_in_that_room_makes_it_familiar():
    in_one_hall("experiment/lists", "hall")
    in_one_hall("held-out/lists", "held-out-hall")
    run("CalibrateSystem --system gmm-system.h5 --protocol held-out-hall -o hall-system.h5")
    pairs = [f"hall/{first}.wav hall/{first + 1}.wav" for first in range(0, 90, 18)]
    for system, least, most in (("gmm-system.h5", 0, 0.1), ("hall-system.h5", 0.8, 1)):
        answers = [json.loads(run(f"Verify --system {system} {pair}").out) for pair in pairs]
        assert least <= np.median([answer["familiarity"] for answer in answers]) <= most


def test_refuses_unlabelled_trials_and_a_twin_of_another_kind():
    for name in ("audio.lst", "enrol.lst"):
        write(f"bare/{name}", Path(name).read_text())
    write("bare/trials.lst", " ".join(Path("trials.lst").read_text().split()[:2]))
    command = "CalibrateSystem --system gmm-system.h5 -o new.h5 --protocol"
    assert "no third column" in refusal(command, "bare")
    assert "another kind of system" in refusal(command, "held-out/lists", "--twin", "ivector-system.h5")


def test_refuses_tests_that_the_system_was_trained_on():
    tests = {line.split()[1] for line in Path("held-out/lists/trials.lst").read_text().splitlines()}
    write("met.lst", "".join(f"{index} {test}\n" for index, test in enumerate(tests)))
    run("MakeSystem gmm.h5 gmm-models.h5 --cohort met.lst -o met.h5")
    command = "CalibrateSystem --system met.h5 --protocol held-out/lists -o new.h5"
    assert f"was trained on {len(tests)} of these" in refusal(command)
    for remedy in ("--twin gmm-uncalibrated.h5", "--unchecked"):
        run(command, *remedy.split())
        assert tradewind.load("new.h5").calibration
