"""A real Dask scheduler and two worker processes, on loopback."""

import json
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

from support import ENVIRONMENT, refusal, run, text_scores
from tradewind.batch import cluster as cluster_module
from tradewind.factors.ivectors import Extractor
from tradewind.gmm.model import Gmm
from tradewind.io.header import read_header
from tradewind.io.models import load_model

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.usefixtures("small")
TRAIN = "TrainWorld --features feat.h5 --list background.lst --components 16"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The scheduler's address, and the workers' processes."""
    folder = tmp_path_factory.mktemp("cluster")

    def start(program, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.{program}", "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", "scheduler.json", *arguments]
        return subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stderr=subprocess.DEVNULL)

    processes = [start("dask_scheduler", "--port", "0")]
    processes += [start("dask_worker", "--no-nanny", "--nthreads", "1") for _ in range(2)]
    try:
        with distributed.Client(scheduler_file=str(folder / "scheduler.json"), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads((folder / "scheduler.json").read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_training_and_scoring_agree_with_threads(cluster):
    for name, flags in {"threads": "", "dask": f"--scheduler {cluster[0]}"}.items():
        run(f"{TRAIN} --iterations 1 {flags} -o {name}.h5")
        run(f"ComputeStats --features feat.h5 --world gmm.h5 {flags} -o {name}-stats.h5")
        variability = f"TotalVariability --stats {name}-stats.h5 --list background.lst --world gmm.h5 --rank 5"
        run(f"{variability} --iterations 1 {flags} -o {name}-tv.h5")
        scoring = "ComputeTest --features feat.h5 --trials trials.lst --world hmm.h5 --models hmm-models.h5"
        run(f"{scoring} {flags} -o {name}.txt")
    threads, dask = (load_model(Path(f"{name}.h5"), Gmm)[0] for name in ("threads", "dask"))
    np.testing.assert_array_equal(dask.means, threads.means)
    threads, dask = (load_model(Path(f"{name}-tv.h5"), Extractor)[0] for name in ("threads", "dask"))
    np.testing.assert_allclose(dask.loadings, threads.loadings, atol=1e-6)
    assert text_scores(Path("dask.txt").read_text()) == text_scores(Path("threads.txt").read_text())


def test_killing_a_worker_in_mid_run_changes_nothing(cluster):
    address, workers = cluster
    run(f"{TRAIN} --iterations 12 -o threads.h5")

    def kill_after_the_first_iteration():
        deadline = time.monotonic() + 120
        while not Path("dask.h5.checkpoint").exists() and time.monotonic() < deadline:
            time.sleep(0.005)
        workers[0].kill()

    threading.Thread(target=kill_after_the_first_iteration, daemon=True).start()
    run(f"{TRAIN} --iterations 12 --scheduler {address} -o dask.h5")
    assert workers[0].poll() is not None
    assert read_header(Path("dask.h5")).depends == read_header(Path("threads.h5")).depends


def test_a_wrong_address_is_named(monkeypatch):
    monkeypatch.setattr(cluster_module, "_CONNECT_SECONDS", 1)
    assert "no Dask scheduler answers" in refusal(f"{TRAIN} --scheduler inproc://nowhere -o world.h5")
