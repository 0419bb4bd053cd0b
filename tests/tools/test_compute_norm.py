from pathlib import Path

import numpy as np
import pytest

from support import refusal, run, text_scores, write
from vector_data import save_vectors, write_vector_protocol

COHORTS = "--z-scores z.h5 --t-scores t.h5 --zt-scores zt.h5"


def score_all(flags="", suffix="h5"):
    for name, sides in {
        "scores": "--enrol enrol.lst --trials trials.lst",
        "z": "--enrol enrol.lst --segments background.lst",
        "t": "--enrol background.lst --segments tests.lst",
        "zt": "--enrol background.lst --segments background.lst",
    }.items():
        run(f"IvTest --vectors iv.h5 {sides} {flags} -o {name}.{suffix}")


def normed(flags):
    return text_scores(run(f"ComputeNorm {flags}").out)


@pytest.mark.parametrize("method", ["as", "zt", "tz"])
def test_text_and_hdf5_agree_and_keep_the_order(method):
    write_vector_protocol(speakers=10)
    score_all()
    score_all(suffix="txt")
    flags = f"--scores scores.h5 {COHORTS} --method {method} --top 5"
    run(f"ComputeNorm {flags} -o normed.h5")
    stored, raw = text_scores(run("ConvertFile normed.h5").out), text_scores(Path("scores.txt").read_text())
    assert stored == normed(flags.replace(".h5", ".txt")) and list(stored) == list(raw) and stored != raw


@pytest.mark.parametrize(("model", "flags"), [("ann", ""), ("m1", "--enrol enrol.lst"), ("m1", "--meta meta.tsv")])
def test_the_claimed_speaker_leaves_the_cohort_for_its_own_trials_only(model, flags):
    write("cohort.lst", "ann a1 a2\nbob b1\ncy c1\n")
    write("enrol.lst", "m1 a1\nm2 x1\n")
    write("meta.tsv", "id\tspeaker\nm1\t007\na2\t007\n")
    write("scores.txt", f"{model} test 5\nm2 test 5\n")
    write("z.txt", "".join(f"{m} a1 9\n{m} a2 9\n{m} b1 1\n{m} c1 3\n" for m in (model, "m2")))
    write("t.txt", "ann test 9\nbob test 1\ncy test 3\n")
    scores = normed(f"--scores scores.txt --z-scores z.txt --t-scores t.txt --method s --cohort cohort.lst {flags}")
    other = np.mean([(5 - np.mean(cohort)) / np.std(cohort) for cohort in ([9, 9, 1, 3], [9, 1, 3])])
    assert scores == pytest.approx({(model, "test"): 3, ("m2", "test"): other})


@pytest.mark.parametrize("shard", ["", "--shard 1/1"])  # the second fills a crossing, where the first omits
def test_fills_stay_as_they_are_and_never_join_a_cohort(shard):
    vectors, flags = write_vector_protocol(speakers=10, sessions=1), f"--scores scores.h5 {COHORTS} --method zt"
    background = Path("background.lst").read_text()
    write("background.lst", background.replace("b0 b0-0\n", ""))
    score_all()
    expected = {(m, t): -50 if t == "m0-3" else score for (m, t), score in normed(flags).items()}
    write("background.lst", background)
    save_vectors("iv.h5", {name: vector for name, vector in vectors.items() if name not in ("b0-0", "m0-3")})
    score_all(f"--on-unusable skip --fill -50 {shard}")
    assert normed(flags) == pytest.approx(expected, abs=1e-5)


def test_refuses_a_cohort_that_is_missing_constant_or_incomplete():
    write("scores.txt", "m1 s1 5\n")
    write("constant.txt", "m1 c1 0.1\nm1 c2 0.1\nm1 c3 0.1\n")
    write("other.txt", "m2 c1 1\nm2 c2 2\n")
    command = "ComputeNorm --scores scores.txt -o normed.txt"
    assert "needs --z-scores and --t-scores" in refusal(command)
    assert "such as m1, do not vary over a cohort of 3" in refusal(f"{command} --method z --z-scores constant.txt")
    assert "lack 1 model, such as 'm1'" in refusal(f"{command} --method z --z-scores other.txt")
    assert "repeated" in refusal(f"{command} --method z --z-scores other.txt other.txt")


def test_refuses_a_cohort_that_was_scored_another_way():
    write_vector_protocol(speakers=10)
    run("IvNorm --vectors iv.h5 --list background.lst -o norm.h5")
    score_all("--backend norm.h5")
    for flags, cause in {"": "one back end", "--backend norm.h5 --scoring 2cov": "2cov against cosine"}.items():
        run(f"IvTest --vectors iv.h5 --enrol enrol.lst --segments background.lst {flags} -o z.h5")
        assert cause in refusal(f"ComputeNorm --scores scores.h5 {COHORTS} -o normed.h5")


def test_merged_scores_keep_their_fills():
    vectors = write_vector_protocol(speakers=10, sessions=1)
    save_vectors("iv.h5", {name: vector for name, vector in vectors.items() if name != "m0-3"})
    score_all("--on-unusable skip --fill -50")
    run("MergeScores scores.h5 --trials trials.lst -o merged.h5")
    assert normed(f"--scores merged.h5 {COHORTS}")["m0", "m0-3"] == -50
