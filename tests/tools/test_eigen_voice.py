from pathlib import Path

import pytest

from support import run
from tradewind.factors.jfa import Jfa
from tradewind.io.models import load_model

pytestmark = pytest.mark.usefixtures("factors")
TRAIN = "EigenVoice --stats stats.h5 --list background.lst --world gmm.h5 --iterations 2 -o out.h5"


def test_makes_a_jfa_world_and_keeps_speakers_back_for_the_diagonal():
    assert "6 speakers in the training set and 2 kept back" in run(f"{TRAIN} --rank 3 --relevance 4").err
    model = load_model(Path("out.h5"), Jfa)[0]
    assert (model.voices.shape, model.channels.shape, model.method) == ((32, 26, 3), (32, 26, 0), "jfa")
    assert (model.diagonal == 0.5).all()


def test_more_voices_than_speakers_are_not_trained():
    assert "lowered from 20 to 8, the most that 8 speakers" in run(f"{TRAIN} --rank 20 --hold-out 0").err
