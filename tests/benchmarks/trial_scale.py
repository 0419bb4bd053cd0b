"""Scoring, normalising and measuring trials at NIST's scale, on vectors drawn from a PLDA model.

    python tests/benchmarks/trial_scale.py FOLDER [SHARE]

SHARE of 1 is 88 million trials and needs 4 GB of disk, or 8 GB with the text commands; it scales the tests.
"""

import sys
from pathlib import Path

import numpy as np

from tradewind.backend.model import Backend
from tradewind.backend.plda import Plda
from tradewind.backend.settings import Transforming
from tradewind.backend.transforms import train_chain
from tradewind.io.header import Header
from tradewind.io.lists import format_groups
from tradewind.io.models import save_model
from tradewind.io.trials import write_trials
from tradewind.io.vectors import write_vectors
from tradewind.scores.trials import Trials

_SCORE = "IvTest --vectors vectors.h5 --backend plda.h5"
#: To run in the folder, in order.
COMMANDS = (
    f"{_SCORE} --enrol enrol.lst --trials key.h5 -o scores.h5",
    f"{_SCORE} --enrol enrol.lst --segments cohort.lst -o z.h5",
    f"{_SCORE} --enrol cohort.lst --segments tests.lst -o t.h5",
    "ComputeNorm --scores scores.h5 --z-scores z.h5 --t-scores t.h5 --method as --top 300 -o normed.h5",
    "ComputeMetrics --scores normed.h5 --key key.h5 --json",
)
#: The same with the key and the scores as text; the cohort's scores stay in HDF5.
TEXT_COMMANDS = tuple(
    command.replace("key.h5", "key.lst").replace("scores.h5", "scores.txt").replace("normed.h5", "normed.txt")
    for command in COMMANDS
)


def generate(folder, models=2000, tests=73_000, cohort=5000, dimension=400, density=0.6, sessions=10, text=False):
    """Write what COMMANDS read, and with `text` what TEXT_COMMANDS read too. Returns the number of trials."""
    random = np.random.default_rng(0)
    folder.mkdir(parents=True, exist_ok=True)
    voices = random.normal(0, 0.4, (models + cohort, dimension))
    counts, test_speakers = random.integers(1, sessions + 1, models), random.integers(0, models, tests)
    enrol = {f"model{m:05}": [f"enrol{m:05}-{n}" for n in range(count)] for m, count in enumerate(counts)}
    test_ids, cohort_ids = [f"test{n:06}" for n in range(tests)], [f"cohort{n:05}" for n in range(cohort)]
    ids = [name for segments in enrol.values() for name in segments] + test_ids + cohort_ids
    speakers = np.r_[np.repeat(np.arange(models), counts), test_speakers, models + np.arange(cohort)]
    vectors = voices[speakers] + random.standard_normal((len(ids), dimension), np.float32)
    write_vectors(folder / "vectors.h5", Header(), zip(ids, vectors, strict=True))
    (folder / "enrol.lst").write_text(format_groups(enrol))
    (folder / "tests.lst").write_text("\n".join(test_ids))
    (folder / "cohort.lst").write_text("\n".join(cohort_ids))

    # The true model, scaled as length normalisation scales the vectors.
    chain = train_chain(vectors[-cohort:], speakers[-cohort:], Transforming(method="length"))
    unit = np.eye(dimension) / np.sqrt(1.16 * dimension)
    plda = Plda(np.zeros(dimension), 0.4 * unit, unit[:, :0], unit**2)
    save_model(folder / "plda.h5", Backend(dimension, chain, plda=plda))

    cells = np.concatenate(
        [m * tests + np.flatnonzero(random.random(tests) < density).astype(np.int32) for m in range(models)]
    )
    random.shuffle(cells)
    model, segment = np.divmod(cells, np.int32(tests))
    key = Trials(list(enrol), test_ids, model, segment, test_speakers.astype(np.int32)[segment] == model)
    for name in ("key.h5", "key.lst")[: 1 + text]:
        write_trials(folder / name, key)
    return len(key)


if __name__ == "__main__":
    share = float(sys.argv[2]) if len(sys.argv) > 2 else 1
    print(
        f"# {generate(Path(sys.argv[1]), tests=round(73_000 * share), text=True):,} trials",
        *COMMANDS,
        *TEXT_COMMANDS,
        sep="\n",
    )
