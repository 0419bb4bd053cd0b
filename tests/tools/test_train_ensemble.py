import pytest

from support import refusal, run

pytestmark = pytest.mark.usefixtures("live")

TRAIN = "TrainEnsemble --config settings/ava/TrainEnsemble.yaml --features ava/feat.h5 --list ava/world.lst"
ENROL = "TrainTarget --features ava/feat.h5 --list enrol.lst"


def test_speakers_belong_to_one_world_which_jobs_do_not_change():
    run(f"{TRAIN} --encoder ava/encoder.h5 --jobs 2 -o new.h5")
    run(f"{ENROL} --world new.h5 -o models.h5")
    score = "ComputeTest --features ava/feat.h5 --trials trials.lst --models models.h5 -o scores.txt --world new.h5"
    run(f"{TRAIN} --encoder ava/encoder.h5 --jobs 1 -o new.h5")
    run(score)
    run(f"{TRAIN} --encoder ava/encoder.h5 --seed 1 -o new.h5")
    assert "world" in refusal(score)


def test_refuses_what_is_no_encoder_and_settings_that_would_be_ignored():
    assert "encoder" in refusal(f"{TRAIN} --encoder gmm.h5 -o new.h5")
    assert "own settings" in refusal(f"{ENROL} --world ava/world.h5 --relevance 4 -o models.h5")
