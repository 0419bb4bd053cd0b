from pathlib import Path

import numpy as np
import pytest

from support import refusal, run, write
from tradewind.io.vectors import open_vectors
from vector_data import eer_by, save_vectors, scores_by, write_vector_protocol

TRAIN = "IvNorm --vectors iv.h5 --list background.lst -o norm.h5"


@pytest.mark.parametrize(
    "flags", ["", "--method sphnorm --iterations 3", "--method length --lda 10", "--method none --wccn"]
)
def test_transforms_suppress_session_variability(flags):
    write_vector_protocol()
    run(f"{TRAIN} {flags}")
    assert eer_by("--backend norm.h5") < eer_by() / 2


def test_written_vectors_are_those_that_get_scored_and_are_never_transformed_twice():
    write_vector_protocol()
    run(f"{TRAIN} --lda 5 --wccn --unit-length")
    run("IvNorm --vectors iv.h5 --apply norm.h5 -o moved.h5")
    assert np.linalg.norm(open_vectors([Path("moved.h5")])["m0-0"]) == pytest.approx(1)
    assert scores_by(vectors="moved.h5") == pytest.approx(scores_by("--backend norm.h5"), abs=1e-5)
    assert "applies its own transforms" in refusal("IvTest --vectors moved.h5 --trials trials.lst --backend norm.h5")


def test_centring_on_the_domain_undoes_its_offset():
    vectors = write_vector_protocol()
    save_vectors("shifted.h5", {name: vector + 8 * name.startswith("m") for name, vector in vectors.items()})
    write("unlabelled.lst", "\n".join(name for name in vectors if name.startswith("m")))
    run(f"{TRAIN} --in-domain unlabelled.lst")
    expected = scores_by("--backend norm.h5 --scoring 2cov")
    run(f"{TRAIN.replace('iv.h5', 'shifted.h5')} --in-domain unlabelled.lst")
    assert scores_by("--backend norm.h5 --scoring 2cov", "shifted.h5") == pytest.approx(expected, abs=1e-3)


def test_one_recording_a_speaker_serves_efr_alone():
    write_vector_protocol(sessions=1)
    assert "80 vectors of 80 speakers in 12 dimensions" in refusal(f"{TRAIN} --lda 5")
    assert "cosine scoring only" in run(TRAIN).err
    assert eer_by("--backend norm.h5") < eer_by()
    assert "two or more" in refusal("IvTest --vectors iv.h5 --trials trials.lst --backend norm.h5 --scoring 2cov")


def test_lda_keeps_no_more_dimensions_than_the_speakers_span():
    write_vector_protocol(speakers=4)
    assert "12 dimensions in, 3 out" in run(f"{TRAIN} --lda 150").err


def test_identical_vectors_are_refused():
    save_vectors("iv.h5", dict.fromkeys(write_vector_protocol(), np.full(12, 0.1)))
    assert "400 vectors, all alike" in refusal(TRAIN)
    assert "400 vectors of 80 speakers" in refusal(f"{TRAIN} --method sphnorm")
