import contextlib

import hypothesis
import pytest

from support import run

hypothesis.settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("quick")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A small experiment on synthetic voices, made once. Tests only read it.

    voices/ and experiment/lists/ (also as *.lst), raw.h5, speech.h5, feat.h5, and for KIND in gmm, vq and hmm,
    KIND.h5 (the world) and KIND-models.h5.
    """
    folder = tmp_path_factory.mktemp("built")
    with contextlib.chdir(folder):
        run("SynthesiseVoices --speakers 16 --sessions 2 --files 3 --seconds 4 -o voices")
        run("NewExperiment voices -o experiment")
        for path in (folder / "experiment/lists").iterdir():
            (folder / path.name).symlink_to(path)
        run("ExtractFeat --audio audio.lst --cepstra 12 --deltas 1 -o raw.h5")
        run("EnergyDetector --features raw.h5 -o speech.h5")
        run("NormFeat --features raw.h5 --labels speech.h5 -o feat.h5")
        background = "--features feat.h5 --list background.lst"
        run(f"TrainWorld {background} --components 32 --iterations 5 -o gmm.h5")
        run(f"TrainTCHMM {background} --states 16 --context 2 --gaussians 2 --model vq -o vq.h5")
        run(f"TrainTCHMM {background} --states 16 --context 2 --gaussians 2 -o hmm.h5")
        for kind in ("gmm", "vq", "hmm"):
            run(f"TrainTarget --features feat.h5 --list enrol.lst --world {kind}.h5 -o {kind}-models.h5")
    return folder


@pytest.fixture
def small(built, tmp_path):
    """The built experiment's files, linked into the current folder. Write outputs under new names."""
    for path in built.iterdir():
        (tmp_path / path.name).symlink_to(path)
