from pathlib import Path

import h5py
import numpy as np
import pytest

from support import refusal, run, text_scores, write
from tradewind.gmm.model import Gmm
from tradewind.io.features import open_features, open_labels
from tradewind.io.header import Header
from tradewind.io.models import load_model
from tradewind.io.trials import read_trials
from tradewind.io.vectors import open_vectors, write_vectors

SCORES = "1 x_A 7.5\n1 x_B -0.25\n2 y_A 3\n1 x 7.5\n2 y 3\na/1.wav b/2.wav 0.5\n"
#: evaluation -> its trial list, and the submission that is due
SUBMISSIONS = {
    "sre08": ("2 f y.sph:A\n1 m x.sph:B\n", "short2 n short3 f 2 y a t 3\nshort2 n short3 m 1 x b f -0.25\n"),
    "sre10": ("2 f tel/y.sph:A\n1\tm  x.sph:A \n", "core core f 2 y a f 3\ncore core m 1 x a t 7.5\n"),
    "sre12": ("2,d/y.sph,A\r\n\r\n1,d/x.sph,B", "2,d/y.sph,A,3\n1,d/x.sph,B,-0.25\n"),
    "sre16": (
        "modelid\tsegment\tside\n2\ty\ta\n1\tx\tb\n",
        "modelid\tsegment\tside\tLLR\n2\ty\ta\t3\n1\tx\tb\t-0.25\n",
    ),
    "sre18": ("modelid\tsegmentid\tside\n2\ty.sph\ta\n", "modelid\tsegmentid\tside\tLLR\n2\ty.sph\ta\t3\n"),
    "sre21": ("\ufeffmodelid\tsegmentid\n1\tx.flac\n", "modelid\tsegmentid\tLLR\n1\tx.flac\t7.5\n"),
    "voxceleb": ("0 a/1.wav b/2.wav\n", "0.5 a/1.wav b/2.wav\n"),
}


def test_scores_go_between_text_and_hdf5():
    run("ConvertFile", write("scores.txt", SCORES), "-o", "scores.h5")
    assert run("ConvertFile scores.h5").out == SCORES


@pytest.mark.parametrize("evaluation", SUBMISSIONS)
def test_a_submission_keeps_the_lists_order_and_ids_and_reads_back(evaluation):
    listed, due = SUBMISSIONS[evaluation]
    write("scores.txt", SCORES)
    run(f"ConvertFile scores.txt --to {evaluation} -o submission --trials", write("list", listed))
    assert Path("submission").read_text() == due
    back = text_scores(run(f"ConvertFile submission --format {evaluation} --kind scores").out)
    assert back and back.items() <= text_scores(SCORES).items()


def test_a_submission_is_complete_or_is_not_written():
    write("scores.txt", SCORES)
    write("8conv-10sec.ndx", "2 f y.sph:A\n")
    write("more.ndx", "2 f z.sph:A\n")
    command = "ConvertFile scores.txt --to sre10 --trials 8conv-10sec.ndx"
    assert run(command, "--threshold", 1).out == "8conv 10sec f 2 y a t 3\n"
    assert "calibrated" in run(command).err
    assert "missing from the scores, such as '2 z_A'" in refusal(f"{command} more.ndx -o submission")


@pytest.mark.parametrize(
    ("evaluation", "text", "due"),
    [
        ("sre08", "model_id,segment_id,channel,type" + ",c" * 8 + "\n1,x,b,target,N,Y" + ",N" * 6, "1 x_B target N Y"),
        ("sre10", "1,y,a,target,N" + ",Y" * 9 + "\n1,x,b,nontarget,Y,N,Y" + ",N" * 7, "1 x_B nontarget N Y"),
        ("sre12", "1,d/x.sph,A,unknown_nontarget,Y,N,Y,N,N,N", "1 x_A nontarget Y N Y N N N N"),
        (
            "sre18",
            "side\tmodelid\ttargettype\tsegmentid\tsource\na\t1\ttarget\tx.sph\tland line",
            "1 x target land_line",
        ),
    ],
)
def test_keys_keep_their_conditions(evaluation, text, due):
    header, line = run(f"ConvertFile --format {evaluation} --kind key", write("key", text)).out.splitlines()
    assert line.startswith(due) and header.split()[-1] in ("condition8", "condition9", "known", "source")


def test_look_alike_and_faulty_lists_are_refused():
    write("alize.ndx", "seg7 spk1 spk2\n")
    assert "--kind" in refusal("ConvertFile alize.ndx --format sre10")
    assert "line 1: expected a gender" in refusal("ConvertFile alize.ndx --format sre10 --kind trials")
    assert "should have 14" in refusal("ConvertFile alize.ndx --format sre10 --kind key")
    assert "header" in refusal("ConvertFile alize.ndx --format sre18 --kind trials")
    write("cut.ndx", "1 m x.sph:A\n\n1 m\n")
    assert "line 3: 2 fields" in refusal("ConvertFile cut.ndx --format sre10 --kind trials")
    assert "does not apply to scores" in refusal("ConvertFile cut.ndx --to htk -o out")


@pytest.mark.parametrize(("toolkit", "rows"), [("bosaris", "ID/row_ids"), ("sidekit", "modelset")])
def test_dense_scores_read_back(toolkit, rows):
    run(f"ConvertFile --to {toolkit} -o dense.h5", write("scores.txt", "m2 s1 2.5\nm1 s3 -3\nm1 s1 0\n"))
    with h5py.File("dense.h5") as file:
        assert list(file[rows]) == [b"m1", b"m2"]
        np.testing.assert_equal([file["scores"][()], file["score_mask"][()]], [[[0, -3], [2.5, 0]], [[1, 1], [1, 0]]])
    assert run("ConvertFile dense.h5").out == "m1 s1 0\nm1 s3 -3\nm2 s1 2.5\n"


@pytest.mark.parametrize(
    "masks", [{"trial_mask": [[1, -1, 0]]}, {"target_mask": [[1, 0, 0]], "nontarget_mask": [[0, 1, 0]]}]
)
def test_a_dense_key_must_be_named_as_one(masks):
    with h5py.File("key.h5", "w") as file:
        file.update({"ID/row_ids": [b"m1"], "ID/column_ids": [b"s1", b"s2", b"s3"], **masks})
    assert "--kind" in refusal("ConvertFile key.h5")
    run("ConvertFile key.h5 --kind key -o ours.h5")
    assert read_trials(Path("ours.h5")).targets.tolist() == [True, False]
    write("cut.h5", Path("key.h5").read_bytes()[:-100])
    assert "truncated" in refusal("ConvertFile cut.h5 --kind key")


@pytest.mark.usefixtures("small")
@pytest.mark.parametrize(
    ("out", "back"),
    [
        ("-o x.ark", "x.scp"),
        ("--to htk -o x", "x"),
        ("--to spro4 -o x", "x"),
        ("--to raw -o x", "x --format raw --width 26"),
    ],
)
def test_features_read_back(out, back):
    run(f"ConvertFile raw.h5 {out}")
    run(f"ConvertFile {back} -o back.h5")
    ours, theirs = open_features([Path("raw.h5")]), open_features([Path("back.h5")])
    assert set(ours) == set(theirs) and all(np.array_equal(ours[name].frames, theirs[name].frames) for name in ours)


@pytest.mark.usefixtures("small")
@pytest.mark.parametrize(("out", "labels"), [("-o x.rttm", "x.rttm"), ("--to alize -o x", "x"), ("-o x.ark", "x.scp")])
def test_tools_read_foreign_features_and_labels_directly(out, labels):
    run("ConvertFile raw.h5 --to htk -o htk")
    run(f"ConvertFile speech.h5 {out}")
    run(f"LabelFusion --labels {labels} --min-gap 0 --min-run 0 -o fused.h5")
    ours = open_features([Path("feat.h5")])
    for source in (labels, "fused.h5"):
        run(f"NormFeat --features htk --labels {source} -o theirs.h5")
        theirs = open_features([Path("theirs.h5")])
        assert all(np.array_equal(ours[name].speech_frames, theirs[name].speech_frames) for name in ours)
    assert len(open_labels([Path(labels)])) == len(ours)


@pytest.mark.usefixtures("small")
def test_an_archive_and_an_alize_world_give_the_same_scores():
    run("ConvertFile feat.h5 --speech-only -o feats.ark")
    run("ConvertFile gmm.h5 -o ubm.xml")
    run("ConvertFile ubm.xml -o ubm.gmm")
    run("ConvertFile ubm.gmm -o ubm.h5")
    np.testing.assert_array_equal(load_model(Path("ubm.h5"), Gmm)[0].means, load_model(Path("gmm.h5"), Gmm)[0].means)
    run("TrainTarget --features feats.scp --list enrol.lst --world ubm.h5 -o models.h5")
    theirs = run("ComputeTest --features feats.ark --trials trials.lst --world ubm.h5 --models models.h5").out
    ours = run("ComputeTest --features feat.h5 --trials trials.lst --world gmm.h5 --models gmm-models.h5").out
    assert text_scores(theirs) == pytest.approx(text_scores(ours), abs=1e-3)


@pytest.mark.usefixtures("small")
def test_damaged_files_are_listed_together():
    run("ConvertFile raw.h5 --to htk -o htk")
    for path in sorted(Path("htk").rglob("*.htk"))[:2]:
        write(path, path.read_bytes()[:1000])
    assert refusal("ConvertFile htk -o x.ark").count("is truncated") == 2
    assert "94 recordings converted, 2 skipped" in run("ConvertFile htk -o x.ark --on-unusable skip").err


@pytest.mark.parametrize(
    ("out", "back"),
    [
        ("-o x.ark", "x.scp"),
        ("--to kaldi-text -o x.txt", "x.txt"),
        ("-o x.npz", "x.npz"),
        ("--to alize -o x", "x --format alize --kind vectors"),
    ],
)
def test_vectors_read_back(out, back):
    vectors = dict(zip(["a/1.wav", "b"], np.random.default_rng(0).normal(size=(2, 5)).astype(np.float32), strict=True))
    write_vectors(Path("ours.h5"), Header(), vectors.items())
    run(f"ConvertFile ours.h5 {out}")
    run(f"ConvertFile {back} -o back.h5")
    np.testing.assert_equal(dict(open_vectors([Path("back.h5")])), vectors)


def test_an_id_never_names_a_file_outside_the_folder():
    write_vectors(Path("ours.h5"), Header(), [("../up", np.ones(2))])
    assert "outside the folder" in refusal("ConvertFile ours.h5 --to alize -o out")
