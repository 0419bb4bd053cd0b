import json
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

from live_support import RATE, owner, path_of, segments_against, speech, steady_sounds
from support import refusal, run, text_scores, write

pytestmark = pytest.mark.usefixtures("systems")

COMMAND = "Verify --system gmm-system.h5"


def answer(*files, command=COMMAND):
    return json.loads(run(command, *files).out)


def files_against(label):
    return [path_of(segment) for segment in segments_against(owner()[0], label)]


def test_two_recordings_give_one_line_and_a_lower_rate_a_higher_threshold():
    first = owner()[1][0]
    same, other = answer(first, owner()[1][1]), answer(first, files_against("nontarget")[0])
    assert list(same)[:2] == ["llr", "decision"]
    assert (same["decision"], other["decision"]) == ("same", "different") and same["llr"] > other["llr"]
    assert answer(first, first, "--false-accept", 1e-5)["threshold"] > same["threshold"]


def test_another_sample_rate_changes_little():
    soundfile.write("wide.wav", soxr.resample(speech("target"), RATE, 44100), 44100)
    first = owner()[1][0]
    assert answer(first, "wide.wav")["llr"] == pytest.approx(answer(first, files_against("target")[0])["llr"], abs=0.5)


@pytest.mark.parametrize("name", ["silence", "noise", "a word", "one sample"])
def test_too_little_speech_gives_no_decision(name):
    sounds = {"silence": np.zeros(RATE), "noise": steady_sounds()["white"], "one sample": np.ones(1)}
    soundfile.write("little.wav", sounds.get(name, speech("target")[: RATE // 2]), RATE)
    for files in (("little.wav", owner()[1][0]), (owner()[1][0], "little.wav")):
        assert answer(*files)["decision"] is None and answer(*files)["llr"] is None


def test_a_profile_scores_as_its_model_does_in_a_protocol():
    model, files = owner()
    run("Enrol --world gmm-system.h5 -o me.h5", *files)
    ratios = text_scores(run(f"{COMMAND} --protocol experiment/lists").out)
    segment = segments_against(model, "target")[0]
    assert answer("me.h5", path_of(segment))["llr"] == pytest.approx(ratios[model, segment], abs=1e-4)
    assert "not enrolled with this system" in refusal("Verify --system ivector-system.h5 me.h5", path_of(segment))


@pytest.mark.parametrize("system", ["gmm-system.h5", "ivector-system.h5"])
def test_shards_make_up_the_whole(system):
    command = f"Verify --system {system} --protocol experiment/lists"
    for shard in (1, 2):
        run(f"{command} --shard {shard}/2 -o {shard}.h5")
    run("MergeShards 1.h5 2.h5 -o all.h5")
    assert text_scores(run("ConvertFile all.h5").out) == pytest.approx(text_scores(run(command).out), abs=1e-5)


@pytest.mark.parametrize("system", ["gmm-system.h5", "ivector-system.h5"])
def test_an_unusable_recording_fails_the_job_unless_it_is_filled(system):
    first, second = owner()[1][:2]
    soundfile.write("silent.wav", np.zeros(RATE), RATE)
    write("p/audio.lst", f"a {first}\nb {second}\nc ../silent.wav\n")
    write("p/trials.lst", "a b\na c\nc b\n")
    command = f"Verify --system {system} --protocol p"
    assert "c: has no speech" in refusal(command)
    scores = text_scores(run(f"{command} --on-unusable skip --fill -7").out)
    assert scores["a", "c"] == scores["c", "b"] == -7 != scores["a", "b"]


def test_a_file_of_the_wrong_kind_is_named_for_what_it_is():
    first = owner()[1][0]
    assert "kind 'gmm', not a system" in refusal("Verify --system gmm.h5", first, first)
    assert "kind 'features', where a recording" in refusal(COMMAND, "feat.h5", first)
    assert "not calibrated" in refusal("Verify --system gmm-uncalibrated.h5", first, first)
    assert "two recordings" in refusal(COMMAND, first)
    assert "absent.wav" in refusal(COMMAND, first, Path("absent.wav"))
