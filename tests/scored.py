"""Small score files with known answers, for the tools that measure."""

from pathlib import Path

import numpy as np

from support import write
from tradewind.io.header import Header
from tradewind.io.windows import write_windows
from tradewind.scores.trials import Trials
from tradewind.scores.windows import WindowLayout


def write_systems(separations, speakers=12, tests=8, name="spk{}".format):
    """key.lst, with a gender column, and for each NAME: separation, NAME.txt. The systems share most of their noise."""
    random = np.random.default_rng(0)
    trials = [
        (model, speaker, test) for model in range(speakers) for speaker in range(speakers) for test in range(tests)
    ]
    pairs = [f"{name(model)} seg{speaker}-{test}" for model, speaker, test in trials]
    targets = np.array([model == speaker for model, speaker, _ in trials])
    labels = (f"{'target' if model == speaker else 'nontarget'} {'fm'[model % 2]}" for model, speaker, _ in trials)
    write(
        "key.lst",
        "model segment label gender\n" + "".join(f"{p} {label}\n" for p, label in zip(pairs, labels, strict=True)),
    )
    noise = random.normal(size=len(trials))
    for system, separation in separations.items():
        scores = 0.95 * noise + 0.3 * random.normal(size=len(trials)) + separation * targets
        write(f"{system}.txt", "".join(f"{pair} {score:.4f}\n" for pair, score in zip(pairs, scores, strict=True)))


def save_windows(name, scores):
    """(model, segment) -> its windows' scores. Windows last 1 s, and one ends every 0.1 s."""
    results = [
        (np.array([row]), np.zeros(1), np.array([values], np.float32)) for row, values in enumerate(scores.values())
    ]
    counts = np.array([len(values) for values in scores.values()])
    write_windows(Path(name), Header(), WindowLayout(100, 10, 0.01), Trials.of(scores), counts, results)


def write_changes():
    """windows.h5 and truth.rttm: four recordings of 10 s, with a change at 5 s, to be decided at threshold 0."""
    ends = np.round(1 + np.arange(91) / 10, 1)
    scores = {
        "quick": np.where(ends > 5.5, -1, 1),
        "paused": np.where(ends > 5.5, np.where((ends > 6) & (ends <= 7), np.nan, -1), 1),
        "unnoticed": np.ones(91),
        "control": np.where((ends > 2) & (ends <= 3.5), -1, 1),
    }
    save_windows("windows.h5", {("owner", name): values for name, values in scores.items()})
    turns = [
        (name, start, "owner" if start == 0 or name == "control" else "thief") for name in scores for start in (0, 5)
    ]
    write("truth.rttm", "".join(f"SPEAKER {n} 1 {start} 5 <NA> <NA> {who} <NA> <NA>\n" for n, start, who in turns))
