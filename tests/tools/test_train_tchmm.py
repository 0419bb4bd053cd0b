import re
from pathlib import Path

import numpy as np
import pytest

from support import refusal, run
from tradewind.io.models import fingerprint, load_model
from tradewind.tchmm.model import TcModel

pytestmark = pytest.mark.usefixtures("small")
TRAIN = "TrainTCHMM --features feat.h5 --list background.lst --states 16 --context 2 --gaussians 2"


def model_in(name):
    return load_model(Path(name), TcModel)[0]


def test_the_hmm_is_the_vq_recast():
    run(f"{TRAIN} --iterations 0 -o recast.h5")
    vq, recast = model_in("vq.h5"), model_in("recast.h5")
    assert vq.transitions is None and vq.mixtures.means.shape == (5, 16, 2, 26)
    np.testing.assert_array_equal(recast.mixtures.means, vq.mixtures.means)
    np.testing.assert_allclose(recast.transitions.sum(axis=1), 1)


@pytest.mark.parametrize("flags", ["", "--token 101 --token-hop 10", "--context 0"])
def test_viterbi_training_raises_the_likelihood(flags):
    log = run(f"{TRAIN} {flags} -o world.h5").err
    likelihoods = [float(value) for value in re.findall(r"log-likelihood (\S+)", log)]
    assert len(likelihoods) == 8 and likelihoods[7] > likelihoods[6] > likelihoods[5] > likelihoods[0]


def test_jobs_do_not_change_the_model():
    run(f"{TRAIN} --jobs 1 -o world.h5")
    assert fingerprint(model_in("world.h5")) == fingerprint(model_in("hmm.h5"))


def test_an_absurd_size_is_refused():
    assert "the limit is" in refusal(f"{TRAIN} --states 4096 --gaussians 256 -o world.h5")
