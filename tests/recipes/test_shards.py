from pathlib import Path

import pytest

from support import make, text_scores, write


def test_sharded_recipes_give_the_same_scores_and_put_run_before_each_job(small):
    write("tiny.yaml", "gmm:\n  TrainWorld: {components: 8, iterations: 2}\n  WindowTest: {hop: 50}\n")
    write("launch", '#!/bin/sh\necho "$@" >> "$(dirname "$0")/jobs.log"\nexec "$@"\n').chmod(0o755)
    common = ("DATA=experiment/lists", "SETTINGS=tiny.yaml", "-j4", "gmm/scores.txt")
    make(*common, "WORK=whole")
    make(*common, "WORK=sharded", "SHARDS=2", f"RUN={Path('launch').absolute()}")
    whole, sharded = (text_scores(Path(work, "gmm/scores.txt").read_text()) for work in ("whole", "sharded"))
    assert list(sharded) == list(whole) and sharded == pytest.approx(whole, abs=1e-5)
    jobs = Path("jobs.log").read_text().splitlines()
    assert sum(job.startswith("TrainWorld") and "--shard" in job for job in jobs) == 4
    assert not list(Path("sharded").rglob("*.parts"))
    make(*common, "WORK=sharded", "SHARDS=2", f"RUN={Path('launch').absolute()}")
    assert Path("jobs.log").read_text().splitlines() == jobs
