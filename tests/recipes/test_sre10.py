"""A mock SRE10 of synthetic voices, from NIST's lists to a submission and one condition's costs."""

import json
import subprocess
from pathlib import Path

import numpy as np
import soundfile

from support import ENVIRONMENT, run, text_scores, write
from tradewind.experiment.voices import Voice, utterance
from tradewind.io.features import open_features, open_labels

RATE, SECONDS = 8000, 5
DEAD = "t20b"  # the listed side of this call is silent


def call(name, speaker, side):
    """The speaker talks on one side; another voice joins on the other for the last second. Returns `path:side`."""
    own = utterance(Voice.draw(0, str(speaker)), SECONDS, RATE, 0, name, "own") * (name != DEAD)
    other = np.random.default_rng(0).normal(0, 1e-4, len(own))
    other[-RATE:] += utterance(Voice.draw(0, name), 1, RATE, 0, name, "other")
    path = Path("corpus/disc1/data/phonecall/tel", f"{name}.sph")
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.column_stack([own, other] if side == "A" else [other, own]), RATE, "ULAW", format="NIST")
    return f"phonecall/tel/{name}.sph:{side}"


def write_mock():
    """The trials as (model, gender, file, side), in the index's order."""
    gender = {speaker: "mf"[speaker % 2] for speaker in range(26)}
    old = (f"9{who} {gender[who]} {call(f'b{who}{take}', who, 'A')}\n" for who in range(20) for take in "abc")
    write("old.trn", "".join(old))
    for folder, speakers in (("male", (20, 22, 24)), ("female", (21, 23, 25))):
        lines = (f"200{who} {folder[0]} {call(f'e{who}', who, 'B')}\n" for who in speakers)
        write(f"{folder}/core.trn", "".join(lines))
    tests = [(who, f"t{who}{take}", take.upper()) for who in range(20, 26) for take in "ab"]
    paths = {name: call(name, who, side) for who, name, side in tests}
    trials = [(model, *test) for test in tests[::-1] for model in range(20, 26) if gender[model] == gender[test[0]]]
    write("core-core.ndx", "".join(f"200{model} {gender[model]} {paths[name]}\n" for model, _, name, _ in trials))
    with Path("key.csv").open("w") as key:
        for model, who, name, side in sorted(trials):
            label, scored, fifth = "target" if model == who else "nontarget", "NY"[name != "t25a"], "NY"[side == "A"]
            key.write(f"200{model},{name},{side.lower()},{label},{scored},N,N,N,N,{fifth},N,N,N,N\n")
    return [(f"200{model}", gender[model], name, side) for model, _, name, side in trials]


def test_from_nists_lists_to_a_submission_and_one_conditions_costs():
    trials = write_mock()
    lists = "--enrol male/core.trn female/core.trn --trials core-core.ndx --key key.csv --background old.trn"
    run(f"NewExperiment corpus --format sre10 {lists} -o sre10")
    write("sre10/small.yaml", "ivector:\n  TrainWorld: {components: 16}\n  TotalVariability: {rank: 15}\n")
    command = ["make", "-C", "sre10", "FILL=0", "SETTINGS=small.yaml"]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    work = Path("sre10/work")

    submitted = [line.split() for line in (work / "ivector/submission.txt").read_text().splitlines()]
    assert [line[:6] for line in submitted] == [
        ["core", "core", g, m, name, side.lower()] for m, g, name, side in trials
    ]
    scores = text_scores((work / "ivector/scores.txt").read_text())
    assert [float(line[7]) for line in submitted] == [
        scores[model, f"{name}_{side}"] for model, _, name, side in trials
    ]
    assert {line[4] for line in submitted if line[7] == "0"} == {DEAD}

    # No list names the other side of this call, and yet the frames in which it speaks are left out.
    speech, kept = (
        open_labels(sorted(work.glob("features/*speech.h5"))),
        open_features([work / "features/feat.h5"])["e21_B"].speech,
    )
    assert (speech["e21_B"] & speech["e21_A"]).any() and kept.any() and not (kept & speech["e21_A"]).any()

    measure = f"ComputeMetrics --scores {work}/ivector/scores.txt --key sre10/lists/key.lst --preset sre10 --json"
    condition = json.loads(run(measure, "--where", "condition5=Y").out)
    assert (condition["targets"], condition["nontargets"]) == (5, 10) and condition["min_dcf"] < 0.7
    assert json.loads(run(measure, "--where", "gender=f").out)["targets"] == 5
    assert json.loads((work / "ivector/metrics.json").read_text())["targets"] == 11
