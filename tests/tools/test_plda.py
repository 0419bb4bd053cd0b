import re

import numpy as np
import pytest

from support import refusal, run, write
from vector_data import eer_by, save_vectors, scores_by, write_vector_protocol

TRAIN = "PLDA --vectors iv.h5 --list background.lst -o plda.h5"


@pytest.mark.parametrize("flags", ["", "--norm norm.h5", "--speaker-rank 10 --channel-rank 2", "--speaker-rank 400"])
def test_the_likelihood_rises_and_speakers_are_told_apart(flags):
    write_vector_protocol()
    run("IvNorm --vectors iv.h5 --list background.lst -o norm.h5")
    likelihoods = [float(value) for value in re.findall(r"likelihood (\S+)", run(f"{TRAIN} {flags}").err)]
    assert len(likelihoods) == 10 and likelihoods == sorted(likelihoods)
    assert eer_by("--backend plda.h5") < 0.1


@pytest.mark.parametrize("shrinkage", ["", "--shrinkage 0"])
@pytest.mark.parametrize("speakers", [10, 80])
def test_scarce_or_singular_data_give_finite_scores(speakers, shrinkage):
    vectors = write_vector_protocol(speakers, sessions=2, dimension=30)
    save_vectors("iv.h5", {name: np.r_[vector, vector[:3], 1] for name, vector in vectors.items()})
    run("IvNorm --vectors iv.h5 --list background.lst --method sphnorm --wccn -o norm.h5")
    for norm in ("", "--norm norm.h5"):
        run(f"{TRAIN} --channel-rank 5 {norm} {shrinkage}")
        for scoring in ("mahalanobis", "2cov", "plda"):
            scores = list(scores_by(f"--backend plda.h5 --scoring {scoring}").values())
            assert np.isfinite(scores).all() and np.std(scores) > 0


def test_one_recording_a_speaker_is_refused_with_the_counts():
    write_vector_protocol(sessions=1)
    assert "80 vectors of 80 speakers in 12 dimensions" in refusal(TRAIN)


def test_adapting_to_a_new_nuisance_lowers_the_error():
    vectors, random = write_vector_protocol(), np.random.default_rng(1)
    vectors |= {f"new{n}": vector for n, vector in enumerate(list(vectors.values())[:400])}
    nuisance = np.r_[0, 0, np.ones(10)]
    save_vectors("iv.h5", {name: v + (name[0] != "b") * random.normal(2, 3) * nuisance for name, v in vectors.items()})
    write("unlabelled.lst", "\n".join(f"new{n}" for n in range(400)))
    run(TRAIN)
    run("PLDA --vectors iv.h5 --start plda.h5 --in-domain unlabelled.lst -o adapted.h5")
    assert eer_by("--backend adapted.h5") < eer_by("--backend plda.h5") / 2
    run(f"{TRAIN} --in-domain unlabelled.lst")
    assert scores_by("--backend plda.h5") == scores_by("--backend adapted.h5")


def test_missing_vectors_fail_the_job_unless_skipped():
    write_vector_protocol()
    write("background.lst", "b0 b0-0 b0-1 lost\nb1 b1-0 b1-1\nb2 gone\n")
    assert "lost: not in the vectors" in refusal(TRAIN)
    assert "4 vectors used, 2 skipped" in run(f"{TRAIN} --on-unusable skip").err
