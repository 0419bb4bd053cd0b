from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

from reference import log_densities
from support import refusal, run, save_features
from tradewind.gmm.model import Gmm
from tradewind.io.features import open_features
from tradewind.io.models import load_model
from tradewind.io.statistics import StatisticsFiles
from tradewind.recording import Recording

pytestmark = pytest.mark.usefixtures("factors")


def test_statistics_are_those_of_the_speech_centred_and_whitened():
    world, features = load_model(Path("gmm.h5"), Gmm)[0], open_features([Path("feat.h5")])
    stored = StatisticsFiles([Path("stats.h5")])
    assert list(stored) == list(features)
    name = list(stored)[7]
    frames = features[name].speech_frames
    posteriors = softmax(log_densities(world, frames), axis=1)
    first = np.einsum("tc,tcd->cd", posteriors, (frames[:, None] - world.means) / np.sqrt(world.variances))
    assert stored[name].first.dtype == np.float32
    np.testing.assert_allclose(stored[name].counts, posteriors.sum(axis=0), atol=2e-2)
    np.testing.assert_allclose(stored[name].first, first, atol=2e-2)


def test_silent_and_damaged_recordings_are_listed_together_or_skipped():
    frames = np.random.default_rng(0).normal(size=(200, 26))
    save_features("odd.h5", {"talk": frames, "hush": Recording(frames, np.zeros(200, bool)), "bad": frames * np.nan})
    command = "ComputeStats --features odd.h5 --world gmm.h5 -o out.h5"
    message = refusal(command)
    assert "hush: has no speech" in message and "bad: frame 0 has a NaN" in message
    run(command, "--on-unusable", "skip")
    stored = StatisticsFiles([Path("out.h5")])
    assert (list(stored), set(stored.skipped)) == (["talk"], {"hush", "bad"})


def test_refuses_features_of_another_width_and_a_world_that_is_no_gmm():
    save_features("odd.h5", {"talk": np.ones((50, 5))})
    assert "5 columns where the world has 26" in refusal("ComputeStats --features odd.h5 --world gmm.h5 -o out.h5")
    assert "where gmm is needed" in refusal("ComputeStats --features feat.h5 --world hmm.h5 -o out.h5")
