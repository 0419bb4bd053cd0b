import sys
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest

from support import write
from tradewind.errors import InputError
from tradewind.io import trial_text
from tradewind.io.columns import owned_by_arrow
from tradewind.io.trials import open_score_matrix, read_scores, read_trials, write_trials
from tradewind.scores import trials as module
from tradewind.scores.trials import Trials, rows_of, scores_for

DENSE = [(f"m{m}", f"s{s}") for m in range(5) for s in range(7)]
SPARSE = [(f"m{n}", f"s{n}") for n in range(35)]
KEY = "m1 s1 target\nm1 s2 nontarget\nm2 s1 nontarget\n"


def names(trials):
    return [trials.name(row) for row in range(len(trials))]


@pytest.mark.parametrize("pairs", [DENSE, SPARSE])
def test_lists_are_joined_by_id_and_faults_are_named(pairs, monkeypatch):
    monkeypatch.setattr(module, "BLOCK", 8)
    held = replace(Trials.of(pairs), scores=np.arange(35.0))
    for order in (np.arange(35), np.random.default_rng(0).permutation(35), np.array([9, 3])):
        wanted = Trials.of(pairs[row] for row in order)
        assert rows_of(wanted, held).tolist() == scores_for(wanted, held).tolist() == order.tolist()
    for absent in [("m1", "new"), ("new", "s6"), pairs[-1]]:
        with pytest.raises(InputError, match=f"1 of 2 trials missing .* '{' '.join(absent)}'"):
            rows_of(Trials.of([pairs[0], absent]), held.take(slice(34)))
    repeated = Trials.of([*pairs, pairs[3]])
    with pytest.raises(InputError, match=f"1 trial repeated .* {' '.join(pairs[3])}"):
        rows_of(repeated, repeated)


@pytest.mark.parametrize("name", ["scores.h5", "scores.txt"])
@pytest.mark.parametrize("pairs", [DENSE, SPARSE])
def test_scores_round_trip_exactly_as_a_list_and_as_a_matrix(name, pairs):
    scores = (np.random.default_rng(0).normal(size=35) * 10.0 ** np.arange(-17, 18)).astype(np.float32)
    scored = replace(Trials.of(pairs), scores=scores)
    write_trials(Path(name), scored)
    read, matrix = read_scores([Path(name)]), open_score_matrix([Path(name)])
    assert names(read) == names(scored) and read.scores.tolist() == scores.tolist()
    assert matrix.values[:][scored.segments, scored.models].tolist() == scores.tolist()


def test_a_crossing_has_no_index_columns_unless_it_is_a_shard():
    scored = replace(Trials.of(DENSE), scores=np.zeros(35, np.float32))
    write_trials(Path("whole.h5"), scored)
    write_trials(Path("shard.h5"), scored, places=np.arange(35))
    with h5py.File("whole.h5") as whole, h5py.File("shard.h5") as shard:
        assert set(whole) == {"model_ids", "segment_ids", "matrix"} and {"place", "score"} <= set(shard)


@pytest.mark.parametrize(
    "text",
    [
        KEY,
        "\ufeff" + KEY.replace("\n", "\r\n"),
        KEY.replace("\n", "\r"),
        KEY.replace(" ", "\t").rstrip(),
        "# a key\n\n" + KEY.replace(" ", "  ").replace("\n", " \n\n# more\n"),
        "modelid segmentid targettype\n" + KEY.replace("target", "TARGET"),
    ],
)
@pytest.mark.parametrize("block", [5, 1 << 20])
def test_a_key_reads_the_same_however_it_was_saved(text, block, monkeypatch):
    monkeypatch.setattr(trial_text, "_BLOCK_BYTES", block)
    key = read_trials(write("key.lst", text))
    assert names(key) == ["m1 s1", "m1 s2", "m2 s1"] and key.targets.tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "lists no trials"),
        ("m1 s1 1\nm1 s2\n", "line 2: 2 fields"),
        ("m1 s1 1\nm1 s2 nan\n", "line 2: the score 'nan'"),
        ("m1 s1 1\nm1 s2 1e99\n", "line 2: the score '1e99'"),
        ("m1 s1 0,5\n", "line 1: the score '0,5'"),
        ("m1,s1,0.5\n", "line 1: expected 'model segment score'"),
        ("segment model score\ns1 m1 1\n", "the model must come first"),
        ("m1 s1 1\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_faulty_scores_are_refused_by_line(text, message):
    with pytest.raises(InputError, match=message):
        read_scores([write("scores.txt", text)])


def test_arrows_threads_are_given_no_python_object_to_free():
    block = b"m s target\n" * 9
    references = sys.getrefcount(block)
    buffer = owned_by_arrow(block)
    assert sys.getrefcount(block) == references and buffer.to_pybytes() == block
