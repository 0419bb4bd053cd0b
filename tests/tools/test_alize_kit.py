"""Each step of the reference kit, against what ALIZE wrote; where ALIZE is wrong, against the right value."""

import csv
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from support import SHARED, needs_shared, run
from tradewind.frontend.labels import mask_of
from tradewind.io.foreign.alize_models import read_matrix, read_mixture, write_matrix
from tradewind.io.foreign.frames import read_frames
from tradewind.io.foreign.turns import lbl_runs, read_lbl

KIT = SHARED / "alize/kit"
TABLE = (KIT / "steps.tsv").read_text().splitlines() if KIT.is_dir() else []
STEPS = {row["step"]: row for row in csv.DictReader(TABLE, delimiter="\t")}

pytestmark = needs_shared


@pytest.fixture(autouse=True)
def kit(in_scratch_folder):
    for name in ("in", "cfg", "expected"):
        Path(name).symlink_to(KIT / name)


def close(ours, theirs, tolerance=1e-8):
    assert np.shape(ours) == np.shape(theirs)
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance * np.abs(theirs).max())


def matrix(path):
    return read_matrix(Path(path))


def index(name):
    return [line.split() for line in Path("in/lists", name).read_text().splitlines()]


def frames_of(path):
    return mask_of(lbl_runs(read_lbl(path)), 399)


def scores_of(path):
    """Everything before each score, in the file's order, and the scores."""
    lines = [line.rsplit(maxsplit=1) for line in path.read_text().splitlines()]
    if "plda" in path.parent.name:  # ALIZE alone reorders these models, by their number of vectors
        lines.sort()
    return [line[0] for line in lines], np.array([float(line[1]) for line in lines])


def same_values(ours, theirs):
    if ours.suffix in (".prm", ".spro3", ".raw"):
        layout = {".prm": "spro4"}.get(ours.suffix, ours.suffix[1:])
        close(*(read_frames(path, layout, False, 26).values for path in (ours, theirs)), 1e-6)
    elif ours.suffix == ".lbl":
        np.testing.assert_array_equal(frames_of(ours), frames_of(theirs))
    elif ours.suffix in (".gmm", ".xml"):
        for part in ("weights", "means", "variances"):
            close(*(getattr(read_mixture(p, "xml" if p.suffix == ".xml" else "raw"), part) for p in (ours, theirs)))
    elif ours.stem == "scores":
        (our_heads, our_scores), (their_heads, their_scores) = scores_of(ours), scores_of(theirs)
        assert our_heads == their_heads
        np.testing.assert_allclose(our_scores, their_scores, rtol=1.1e-5, atol=1e-9)
    else:
        layout = "dt" if ours.parent.name == "format_dt" else "db"
        tolerance = 1e-5 if layout == "dt" else 1e-3 if ours.suffix == ".svm" else 1e-8
        close(read_matrix(ours, layout), read_matrix(theirs, layout), tolerance)


def file_by_file(compare):
    def check(pairs):
        for ours, theirs in pairs:
            compare(ours, theirs)

    return check


def within_three_frames(ours, theirs):
    assert (frames_of(ours) != frames_of(theirs)).sum() <= 3


def up_to_signs(pairs):
    """Each transform may flip its output's coordinates; the next transform and the vectors must follow suit."""
    signs = 1.0
    transforms = [pair for pair in pairs if pair[0].suffix == ".mat"]
    for ours, theirs in sorted(transforms, key=lambda pair: (pair[0].stem[-1], "mean" not in pair[0].stem)):
        seen = matrix(ours) * signs
        if "mean" not in ours.stem:
            signs = np.sign((seen * matrix(theirs)).sum(axis=1))
            seen = seen * signs[:, None]
        close(seen, matrix(theirs))
    for ours, theirs in (pair for pair in pairs if pair[0].suffix == ".y"):
        close(matrix(ours) * signs, matrix(theirs))


def every_overlap_is_removed(ours, theirs):
    right = frames_of(theirs)
    right[60] = right[270:280] = False
    np.testing.assert_array_equal(frames_of(ours), right)


def each_speaker_has_their_own_mean(ours, theirs):
    deviations = []
    for speaker in index("cohort_speakers.ndx"):
        vectors = np.vstack([matrix(f"expected/supervectors/{name}.vect") for name in speaker])
        deviations += [vector - np.delete(vectors, row, axis=0).mean(axis=0) for row, vector in enumerate(vectors)]
    _, values, directions = np.linalg.svd(deviations, full_matrices=False)
    close(abs(matrix(ours) @ directions[:3].T), np.eye(3))
    close(matrix(f"{ours}.S")[0], values[:3])
    assert abs(matrix(theirs) @ directions[:3].T).diagonal().min() < 0.9


def literal_plda(shift_again):
    """EM on each speaker's joint factors. ALIZE takes the whole shift from the data again at every iteration."""
    speakers = [np.vstack([matrix(f"expected/ivnorm_efr/{n}.y") for n in s]) for s in index("background_speakers.ndx")]
    mean = np.vstack(speakers).mean(axis=0)
    f, g, sigma = (matrix(f"in/start/plda_{name}.mat") for name in ("F", "G", "Sigma"))
    shift, removed = np.zeros(10), mean
    for _ in range(5):
        removed = removed + shift if shift_again else mean + shift
        data, factors, moments = np.vstack(speakers) - removed, [], 0
        for vectors in speakers:
            n = len(vectors)
            loadings = np.hstack((np.tile(f, (n, 1)), np.kron(np.eye(n), g)))
            weighted = loadings.T @ np.kron(np.eye(n), np.linalg.inv(sigma))
            covariance = np.linalg.inv(np.eye(6 + 2 * n) + weighted @ loadings)
            joint = covariance @ weighted @ (vectors - removed).ravel()
            for own in (np.r_[:6, 6 + 2 * row : 8 + 2 * row] for row in range(n)):
                factors.append(joint[own])
                moments += covariance[np.ix_(own, own)] + np.outer(joint[own], joint[own])
        both, centre = data.T @ factors @ np.linalg.inv(moments), np.mean(factors, axis=0)
        sigma = (data.T @ data - both @ np.transpose(factors) @ data) / len(data)
        spread, shift = moments / len(data) - np.outer(centre, centre), shift + both @ centre
        f, g = both[:, :6] @ np.linalg.cholesky(spread[:6, :6]), both[:, 6:] @ np.linalg.cholesky(spread[6:, 6:])
    return {"F": f, "G": g, "Sigma": sigma, "mean": mean[:, None], "mindiv_mean": shift[:, None]}


def the_shift_is_taken_once(pairs):
    right, faulty = literal_plda(shift_again=False), literal_plda(shift_again=True)
    for ours, theirs in pairs:
        close(matrix(ours), right[ours.stem])
        close(matrix(theirs), faulty[ours.stem])


def the_mean_is_subtracted(ours, theirs):
    f, g, sigma = (matrix(f"expected/plda/{name}.mat") for name in ("F", "G", "Sigma"))
    mean = (matrix("expected/plda/mean.mat") + matrix("expected/plda/mindiv_mean.mat")).T
    enrolments = {model: names for model, *names in index("enrol.ndx")}

    def centred(names):
        return np.vstack([matrix(f"expected/ivnorm_efr/{name}.y") for name in names]) - mean

    def as_one_speaker(vectors):
        n = len(vectors)
        covariance = np.kron(np.ones((n, n)), f @ f.T) + np.kron(np.eye(n), g @ g.T + sigma)
        return multivariate_normal(cov=covariance).logpdf(vectors.ravel())

    heads, scores = scores_of(ours)
    for (_, model, _, test), score in zip(map(str.split, heads), scores, strict=True):
        enrolment, tested = centred(enrolments[model]), centred([test])
        enrolment = enrolment.mean(axis=0, keepdims=True) if ours.parent.name.endswith("mean") else enrolment
        right = as_one_speaker(np.vstack((enrolment, tested))) - as_one_speaker(enrolment) - as_one_speaker(tested)
        assert score == pytest.approx(right, rel=1e-5)
    write_matrix(Path("zero.mat"), 0 * mean.T)
    run(STEPS[ours.parent.name]["command"], "--pldaMeanVec", "zero", "--pldaMinDivMean", "zero")
    same_values(ours, theirs)


CHECKS = {
    "vad_weight": file_by_file(within_three_frames),
    "label_fusion_fault": file_by_file(every_overlap_is_removed),
    "plda": the_shift_is_taken_once,
    "nap_train_fault": file_by_file(each_speaker_has_their_own_mean),
    **dict.fromkeys(("ivnorm_efr", "ivnorm_sph", "ivnorm_lda", "nap_train"), up_to_signs),
    **dict.fromkeys(("ivtest_plda", "ivtest_plda_mean"), file_by_file(the_mean_is_subtracted)),
}


@pytest.mark.parametrize("step", STEPS)
def test_agrees_with_alize(step):
    assert len(STEPS) == 69
    assert "warning" not in run(STEPS[step]["command"]).err
    ours, theirs = (sorted(Path(folder).glob(STEPS[step]["outputs"])) for folder in ("out", "expected"))
    assert ours and [path.name for path in ours] == [path.name for path in theirs]
    CHECKS.get(step, file_by_file(same_values))(list(zip(ours, theirs, strict=True)))
