import json
from pathlib import Path

import numpy as np
import pytest

from scored import write_systems
from support import refusal, run, text_scores, write


def lines_of(name):
    return Path(name).read_text().splitlines(keepends=True)


def test_calibrated_scores_reach_min_cllr_and_fusion_joins_by_ids():
    write_systems({"a": 2, "b": 1}, speakers=30)
    run("Calibrate --scores a.txt --key key.lst -o one.h5")
    run("Calibrate --apply one.h5 --scores a.txt -o llr.h5")
    raw, calibrated = (
        json.loads(run(f"ComputeMetrics --scores {s} --key key.lst --json --bootstrap 0").out)
        for s in ("a.txt", "llr.h5")
    )
    assert calibrated["cllr"] < raw["min_cllr"] + 0.03 < raw["cllr"] - 0.1
    write("shuffled/b.txt", "".join(lines_of("b.txt")[::-1]))
    fused = []
    for second in ("b.txt", "shuffled/b.txt"):
        run(f"Calibrate --scores a.txt {second} --key key.lst -o two.h5")
        fused.append(run(f"Calibrate --apply two.h5 --scores a.txt {second}").out)
    assert fused[0] == fused[1] and list(text_scores(fused[0])) == list(text_scores(Path("a.txt").read_text()))


def test_trials_without_errors_give_modest_ratios():
    write_systems({"a": 30})
    assert "cautious" in run("Calibrate --scores a.txt --key key.lst -o cal.h5").err
    assert 4 < max(map(abs, text_scores(run("Calibrate --apply cal.h5 --scores a.txt").out).values())) < 10


def test_a_fill_never_enters_training_and_stays_a_fill():
    write_systems({"a": 2})
    write(
        "filled.txt",
        "".join([line.rsplit(" ", 1)[0] + " -1000\n" for line in lines_of("a.txt")[:4]] + lines_of("a.txt")[4:]),
    )
    write("rest.lst", "".join(lines_of("key.lst")[5:]))
    assert "4 filled ones left out" in run("Calibrate --scores filled.txt --key key.lst --fill -1000 -o with.h5").err
    run("Calibrate --scores a.txt --key rest.lst -o without.h5")
    filled = list(text_scores(run("Calibrate --apply with.h5 --scores filled.txt --fill -1000").out).values())
    assert filled[:4] == [-1000] * 4
    np.testing.assert_allclose(
        filled[4:], list(text_scores(run("Calibrate --apply without.h5 --scores a.txt").out).values())[4:]
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--apply cal.h5 --scores b.txt a.txt", "trained on a, b"),
        ("--apply cal.h5 --scores a.txt", "one file for each"),
        ("--apply cal.h5 --scores a.txt short.txt", "missing from short.txt"),
        ("--apply cal.h5 --scores short.txt b.txt", "missing from short.txt"),
        ("--key targets.lst --scores a.txt", "both kinds"),
        ("--scores a.txt", "give --key"),
    ],
)
def test_refusals(options, message):
    write_systems({"a": 2, "b": 1})
    run("Calibrate --scores a.txt b.txt --key key.lst -o cal.h5")
    write("short.txt", "".join(lines_of("a.txt")[1:]))
    write("targets.lst", "".join(lines_of("key.lst")[:5]))
    assert message in refusal(f"Calibrate {options} -o out.h5")


def test_a_fill_keeps_its_mark_through_every_score_tool_and_is_counted_in_the_figures(small):
    write("odd.lst", Path("trials.lst").read_text() + "nobody nothing target\n")
    scoring = "--features feat.h5 --trials odd.lst --world gmm.h5 --models gmm-models.h5 --on-unusable skip --fill -7.1"
    run(f"WindowTest {scoring} --hop 100 -o 1.h5")
    run("ConvertFile 1.h5 -o 2.h5")
    run("ComputeNorm --scores 2.h5 --method none -o 3.h5")
    run("MergeScores 3.h5 --trials odd.lst -o 4.h5")
    assert "1 filled ones left out" in run("Calibrate --scores 4.h5 --key odd.lst -o weights.h5").err
    run("Calibrate --apply weights.h5 --scores 4.h5 -o 5.h5")
    assert "counted: 1 as -7.1" in run("ComputeMetrics --scores 5.h5 --key odd.lst --bootstrap 0").out
