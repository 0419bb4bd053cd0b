import json
import shutil
from pathlib import Path

import pytest

from support import ROOT, make, run, text_scores, write
from vector_data import save_vectors, write_vector_protocol


def scores_of(system):
    return text_scores(Path(f"work/{system}/scores.txt").read_text())


def eer_of(system):
    return json.loads(Path(f"work/{system}/metrics.json").read_text())["eer"]


@pytest.fixture
def embeddings():
    save_vectors("lists/vectors.npz", write_vector_protocol())
    for name in ("background.lst", "enrol.lst", "trials.lst"):
        shutil.move(name, "lists")


def test_embeddings_need_no_audio_and_norm_redoes_only_the_last_step(embeddings):
    write("plain.yaml", "vectors: {ComputeNorm: {method: none}}")
    make("SYSTEMS=vectors", "SETTINGS=plain.yaml", "vectors/metrics.json")
    plain = scores_of("vectors")
    assert eer_of("vectors") < 0.1
    again = make("SYSTEMS=vectors", "SETTINGS=plain.yaml", "NORM=zt", "vectors/metrics.json").stdout
    assert "zt-scores.h5" in again and "PLDA" not in again and "--trials" not in again
    assert eer_of("vectors") < 0.1 and scores_of("vectors") != plain


def test_compare_tabulates_twelve_systems(embeddings):
    make("SYSTEMS=vectors", "compare")
    table = Path("work/compare/results.txt").read_text()
    assert len(list(Path("work/compare").glob("*/scores.h5"))) == 12
    assert "none-cosine" in table and "sphnorm-plda" in table and "minDCF" in table


def test_ivectors_with_the_default_settings_and_normalised_scores_work_on_little_data(built):
    gmm = "{TrainWorld: {components: 16, iterations: 2}, ComputeNorm: {method: s}}"
    write("small.yaml", f"gmm: {gmm}\nsvm: {{ComputeNorm: {{method: t}}}}")
    experiment = f"DATA={built}/experiment/lists", "SETTINGS=small.yaml"
    assert "NORM=t only" in make(*experiment, "SYSTEMS=svm", "NORM=z", check=False).stderr
    make(*experiment, "ivector/scores.h5", "gmm/scores.h5", "svm/scores.h5")
    for system in ("ivector", "gmm", "svm"):
        measured = run(f"ComputeMetrics --scores work/{system}/scores.h5 --key work/lists/key.h5 --json --bootstrap 0")
        assert json.loads(measured.out)["eer"] < 0.3 and Path(f"work/{system}/t-scores.h5").exists()


def test_the_papers_settings_fit_the_recipes(embeddings):
    run("PrepareWork --protocol lists -o work --settings", ROOT / "cfg/sre10.yaml")
    assert "rank: 500" in Path("work/settings/ivector/TotalVariability.yaml").read_text()
