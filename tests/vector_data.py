"""A protocol of vectors, for the tests of the back end."""

import json
from pathlib import Path

import numpy as np

from support import run, text_scores, write
from tradewind.io.header import Header
from tradewind.io.lists import format_groups
from tradewind.io.vectors import write_vectors


def save_vectors(name, vectors):
    write_vectors(Path(name), Header(), vectors.items())


def write_vector_protocol(speakers=80, sessions=5, dimension=12):
    """Write iv.h5 and the three lists, with 20 more speakers to enrol; returns id -> vector.

    Sessions vary most along two axes, which hides the speakers from a plain cosine.
    """
    random, nuisance = np.random.default_rng(0), np.r_[6, 6, np.full(dimension - 2, 0.6)]
    background = {f"b{s}": [f"b{s}-{n}" for n in range(sessions)] for s in range(speakers)}
    evaluated = {f"m{s}": [f"m{s}-{n}" for n in range(6)] for s in range(20)}
    vectors = {}
    for segments in (background | evaluated).values():
        voice = random.normal(2, 1, dimension)
        vectors |= {name: (voice + random.normal(0, nuisance)).astype(np.float32) for name in segments}
    save_vectors("iv.h5", vectors)
    write("background.lst", format_groups(background))
    write("enrol.lst", format_groups({m: own[: 1 + n % 3] for n, (m, own) in enumerate(evaluated.items())}))
    tests = [name for segments in evaluated.values() for name in segments[3:]]
    write("tests.lst", "\n".join(tests))
    trials = (f"{m} {t} {'target' if t in own else 'nontarget'}\n" for t in tests for m, own in evaluated.items())
    write("trials.lst", "".join(trials))
    return vectors


def scores_by(flags="", vectors="iv.h5"):
    return text_scores(run(f"IvTest --vectors {vectors} --enrol enrol.lst --trials trials.lst {flags}").out)


def eer_by(flags="", vectors="iv.h5"):
    run(f"IvTest --vectors {vectors} --enrol enrol.lst --trials trials.lst {flags} -o measured.h5")
    return json.loads(run("ComputeMetrics --scores measured.h5 --key trials.lst --json").out)["eer"]
