import json
from pathlib import Path

import numpy as np
import pytest

from support import refusal, run, text_scores, write
from tradewind.io.trials import read_scores

pytestmark = pytest.mark.usefixtures("small")


def command(kind="gmm", trials="trials.lst"):
    return f"ComputeTest --features feat.h5 --world {kind}.h5 --models {kind}-models.h5 --trials {trials}"


@pytest.mark.parametrize("kind", ["gmm", "vq", "hmm"])
def test_tells_speakers_apart_and_stays_near_exact_scores(kind):
    run(f"{command(kind)} -o scores.txt")
    scores, exact = text_scores(Path("scores.txt").read_text()), text_scores(run(f"{command(kind)} --exact").out)
    assert list(scores) == [tuple(line.split()[:2]) for line in Path("trials.lst").read_text().splitlines()]
    np.testing.assert_allclose(list(scores.values()), list(exact.values()), atol=1e-2)
    assert json.loads(run("ComputeMetrics --scores scores.txt --key trials.lst --json").out)["eer"] < 0.2


def test_a_score_ignores_other_trials_and_jobs():
    write("few.lst", "\n".join(Path("trials.lst").read_text().splitlines()[::-7]))
    everything, few = text_scores(run(command()).out), text_scores(run(command(trials="few.lst"), "--jobs", 1).out)
    assert few == {trial: everything[trial] for trial in few}


def test_text_and_hdf5_hold_the_same_scores():
    run(f"{command()} -o scores.h5")
    run(f"{command()} -o scores.txt")
    np.testing.assert_array_equal(read_scores([Path("scores.h5")]).scores, read_scores([Path("scores.txt")]).scores)


def test_a_cohort_needs_no_trial_list():
    out = run("ComputeTest --features feat.h5 --world gmm.h5 --models gmm-models.h5 --segments background.lst").out
    assert len(text_scores(out)) == 8 * 48


def test_unknown_ids_are_listed_together_or_filled():
    model, segment, _ = Path("trials.lst").read_text().split()[:3]
    write("odd.lst", f"{model} {segment}\nnobody {segment}\n{model} nothing\n")
    message = refusal(f"{command(trials='odd.lst')} -o scores.txt")
    assert "nobody: not in the models" in message and "nothing: not in the features" in message
    assert "--fill" in refusal(f"{command(trials='odd.lst')} --on-unusable skip -o scores.txt")
    outcome = run(f"{command(trials='odd.lst')} --on-unusable skip --fill -1e3")
    assert list(text_scores(outcome.out).values())[1:] == [-1000, -1000]
    assert "2 of them filled" in outcome.err


def test_another_naming_of_ids_gives_one_line_with_samples():
    write(
        "odd.lst", "".join(f"{m} {s}.wav\n" for m, s, _ in map(str.split, Path("trials.lst").read_text().splitlines()))
    )
    message = refusal(command(trials="odd.lst"))
    assert message.count("\n") == 1 and ".wav'" in message and "voice001/session1/take1'" in message


def test_refuses_models_of_another_world_and_features_of_another_front_end():
    assert "do not share one world" in refusal(f"{command().replace('gmm.h5', 'hmm.h5')} -o scores.txt")
    run("NormFeat --features raw.h5 --no-variance -o other.h5")
    assert "variance: False against True" in refusal(command().replace("feat.h5", "other.h5"))
