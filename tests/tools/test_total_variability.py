import re
from pathlib import Path

import numpy as np
import pytest

from support import refusal, run, write
from tradewind.batch import subspaces
from tradewind.factors.ivectors import Extractor
from tradewind.io.models import load_model

pytestmark = pytest.mark.usefixtures("factors")
TRAIN = "TotalVariability --stats stats.h5 --list background.lst --world gmm.h5"


def loadings(name):
    return load_model(Path(name), Extractor)[0].loadings


def test_the_likelihood_rises_and_float32_stays_near_exact():
    log = run(f"{TRAIN} --rank 12 --iterations 4 --exact -o exact.h5").err
    gains = [float(gain) for gain in re.findall(r"gain (\S+)", log)]
    assert len(gains) == 4 and gains == sorted(gains)
    np.testing.assert_allclose(loadings("tv.h5"), loadings("exact.h5"), atol=1e-3)


def test_shards_give_the_model_of_threads(monkeypatch):
    monkeypatch.setattr(subspaces.Corpus.batches, "__defaults__", (10,))
    train = f"{TRAIN} --rank 6 --iterations 1"
    run(f"{train} -o whole.h5")
    run(f"{train} --start-only -o start.h5")
    for shard in (1, 2, 3):
        run(f"{train} --start start.h5 --shard {shard}/3 -o {shard}.h5")
    run(f"{train} --start start.h5 --accumulators 3.h5 1.h5 2.h5 -o merged.h5")
    np.testing.assert_allclose(loadings("merged.h5"), loadings("whole.h5"), atol=1e-7)


def test_a_rank_beyond_the_data_is_lowered():
    assert "from 60 to 47, the most that 48 recordings" in run(f"{TRAIN} --rank 60 --iterations 3 -o wide.h5").err
    assert np.linalg.matrix_rank(loadings("wide.h5").reshape(-1, 47)) == 47


def test_refuses_unknown_ids_and_statistics_of_another_world():
    write("odd.lst", Path("background.lst").read_text() + "nobody nothing\n")
    assert "nothing: not in the statistics" in refusal(f"{TRAIN.replace('background', 'odd')} -o out.h5")
    run("TrainWorld --features feat.h5 --list background.lst --components 32 --iterations 0 -o other.h5")
    assert "do not share one world" in refusal(f"{TRAIN.replace('gmm', 'other')} -o out.h5")
