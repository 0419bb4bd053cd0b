"""ModelToSv, CovIntra, NAPSV and Svm."""

import json
from pathlib import Path

import numpy as np
import pytest

from support import refusal, run, text_scores, write
from tradewind.io.models import load_model
from tradewind.io.vectors import open_vectors
from tradewind.svm.nuisance import Nuisance

pytestmark = pytest.mark.usefixtures("small")

EXPAND = "ModelToSv --features feat.h5 --world gmm.h5"
TRAIN = "Svm --vectors sv.h5 --enrol enrol.lst --impostors background.lst"
SCORE = "Svm --vectors sv.h5 --models svm.h5 --trials trials.lst"


def vectors(name):
    stored = open_vectors([Path(name)])
    return stored.matrix(list(stored))


@pytest.mark.parametrize("kernel", ["kl", "glds", "weights"])
def test_each_kernel_tells_speakers_apart(kernel):
    run(f"{EXPAND} --kernel {kernel} -o sv.h5")
    run(f"{TRAIN} -o svm.h5")
    run(f"{SCORE} -o scores.txt")
    eer = json.loads(run("ComputeMetrics --scores scores.txt --key trials.lst --json").out)["eer"]
    assert eer < (0.25 if kernel == "kl" else 0.4)


def test_a_model_gives_the_supervector_of_its_pooled_recordings():
    run(f"{EXPAND} --list enrol.lst --relevance 16 -o pooled.h5")
    run("ModelToSv --models gmm-models.h5 --world gmm.h5 -o sv.h5")
    np.testing.assert_allclose(vectors("sv.h5"), vectors("pooled.h5"), atol=1e-6)
    np.testing.assert_allclose(np.linalg.norm(vectors("sv.h5"), axis=1), 1, rtol=1e-5)


def test_projection_removes_the_nuisance_and_machines_refuse_other_vectors():
    run(f"{EXPAND} -o plain.h5")
    assert "only 40 directions" in run("CovIntra --vectors plain.h5 --list background.lst --rank 99 -o nap.h5").err
    run("NAPSV --vectors plain.h5 --nap nap.h5 -o sv.h5")
    directions, plain = load_model(Path("nap.h5"), Nuisance)[0].directions, vectors("plain.h5")
    np.testing.assert_allclose(vectors("sv.h5") @ directions.T, 0, atol=1e-4)
    np.testing.assert_allclose(vectors("sv.h5") + plain @ directions.T @ directions, plain, atol=1e-6)
    run(f"{TRAIN} -o svm.h5")
    assert "do not share one expansion (nap" in refusal(SCORE.replace("sv.h5", "plain.h5"))


def test_a_rank_of_zero_changes_nothing():
    run(f"{EXPAND} --list enrol.lst -o plain.h5")
    write("one.lst", Path("enrol.lst").read_text().split()[0])
    run("CovIntra --vectors plain.h5 --list one.lst --rank 0 -o nap.h5")
    run("NAPSV --vectors plain.h5 --nap nap.h5 -o sv.h5")
    np.testing.assert_array_equal(vectors("sv.h5"), vectors("plain.h5"))


def test_shards_and_jobs_give_the_same_scores():
    run(f"{EXPAND} -o sv.h5")
    run(f"{TRAIN} --jobs 1 -o svm.h5")
    for shard in (1, 2):
        run(f"{TRAIN} --jobs 3 --shard {shard}/2 -o part{shard}.h5")
    whole, parts = (text_scores(run(SCORE.replace("svm.h5", name)).out) for name in ("svm.h5", "part1.h5 part2.h5"))
    assert parts == pytest.approx(whole, abs=1e-3)


def test_bad_lists_are_named():
    run(f"{EXPAND} -o sv.h5")
    model, segment = Path("enrol.lst").read_text().split()[:2]
    write("one.lst", f"{model} {segment}\n")
    write("odd.lst", f"{model} {segment} nothing\n")
    assert "two recordings or more" in refusal("CovIntra --vectors sv.h5 --list one.lst -o nap.h5")
    assert "no impostors but its own speaker" in refusal(f"{TRAIN.replace('background', 'one')} -o svm.h5")
    assert "nothing: not in the vectors" in refusal(f"{TRAIN.replace('enrol.lst', 'odd.lst')} -o svm.h5")
    assert "to train, give" in refusal("Svm --vectors sv.h5 --enrol enrol.lst -o svm.h5")
