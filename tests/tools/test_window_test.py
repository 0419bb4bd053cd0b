from pathlib import Path

import h5py
import numpy as np
import pytest

from reference import window_ratios
from support import run, save_features, text_scores, write
from tradewind.io.features import open_features
from tradewind.io.models import load_model
from tradewind.io.speakers import SpeakerFiles
from tradewind.io.windows import read_windows
from tradewind.recording import Recording
from tradewind.tchmm.model import TcModel

pytestmark = pytest.mark.usefixtures("small")


def command(kind, tool="WindowTest"):
    return f"{tool} --features feat.h5 --trials trials.lst --world {kind}.h5 --models {kind}-models.h5"


@pytest.mark.parametrize("kind", ["vq", "hmm"])
def test_the_file_holds_equation_14_for_every_window(kind):
    run(f"{command(kind)} --min-speech 0 -o windows.h5")
    world = load_model(Path(f"{kind}.h5"), TcModel)[0]
    with h5py.File("windows.h5") as file:
        assert (file.attrs["window"], file.attrs["hop"], file.attrs["frame_period"]) == (101, 1, 0.01)
        model, segment = file["model"].asstr()[30], file["segment"].asstr()[30]
        scores = file["score"][slice(*file["offsets"][30:32])]
    assert [model, segment] == Path("trials.lst").read_text().splitlines()[30].split()[:2]
    frames = open_features([Path("feat.h5")])[segment].frames
    speaker = SpeakerFiles([Path(f"{kind}-models.h5")], world.mixtures)[model]
    spans = np.arange(len(frames) - 100)[:, None] + np.arange(101)
    np.testing.assert_allclose(scores, window_ratios(world, speaker, frames, spans), atol=1e-3)


@pytest.mark.parametrize("kind", ["gmm", "vq", "hmm"])
def test_whole_recordings_are_scored_as_compute_test_does(kind):
    run(f"{command(kind)} --hop 50 -o windows.h5")
    expected = text_scores(run(command(kind, "ComputeTest")).out)
    assert text_scores(run("ConvertFile windows.h5").out) == pytest.approx(expected, abs=5e-3)


@pytest.mark.parametrize("kind", ["gmm", "vq", "hmm"])
def test_silent_and_short_recordings_get_no_decision(kind):
    frames = np.random.default_rng(0).normal(size=(300, 26))
    recordings = {"silent": Recording(frames, np.zeros(300, bool)), "late": Recording(frames, np.arange(300) >= 200)}
    save_features("odd.h5", recordings | {"short": frames[:100], "one": frames[:101]})
    model = Path("enrol.lst").read_text().split()[0]
    write("odd.lst", "".join(f"{model} {name}\n" for name in ("silent", "late", "short", "one")))
    outcome = run(f"{command(kind).replace('feat.h5', 'odd.h5')} --trials odd.lst -o windows.h5")
    windows = read_windows(Path("windows.h5"))
    assert "shorter than a window" in outcome.err
    assert windows.offsets.tolist() == [0, 200, 400, 400, 401]
    np.testing.assert_array_equal(np.isnan(windows.scores), np.arange(401) < 310)
