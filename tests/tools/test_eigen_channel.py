from pathlib import Path

import numpy as np
import pytest

from support import refusal, run, write
from tradewind.factors.jfa import Jfa
from tradewind.io.lists import read_segments
from tradewind.io.models import load_model

pytestmark = pytest.mark.usefixtures("factors")


def model(name):
    return load_model(Path(name), Jfa)[0]


def test_eigenvoices_give_jfa_and_a_gmm_gives_lfa():
    np.testing.assert_array_equal(model("u.h5").voices, model("v.h5").voices)
    assert [(m.method, m.voices.shape[2], m.channels.shape[2]) for m in map(model, ("u.h5", "lfa.h5"))] == [
        ("jfa", 3, 2),
        ("lfa", 0, 2),
    ]


def test_retraining_in_shards_gives_the_model_of_threads():
    train = "EigenChannel --stats stats.h5 --list background.lst --world jfa.h5 --rank 3 --iterations 1"
    run(f"{train} -o whole.h5")
    run(f"{train} --start-only -o start.h5")
    for shard in (1, 2):
        run(f"{train} --start start.h5 --shard {shard}/2 -o {shard}.h5")
    run(f"{train} --start start.h5 --accumulators 1.h5 2.h5 -o merged.h5")
    np.testing.assert_allclose(model("merged.h5").channels, model("whole.h5").channels, atol=1e-7)


def test_refuses_a_start_without_eigenchannels():
    message = refusal("EigenChannel --stats stats.h5 --list background.lst --world v.h5 --start v.h5 -o out.h5")
    assert "lacks the subspace" in message


def test_refuses_one_recording_per_speaker():
    write("lone.lst", "\n".join(read_segments(Path("background.lst"))))
    message = refusal("EigenChannel --stats stats.h5 --list lone.lst --world gmm.h5 -o out.h5")
    assert "48 speakers, each with one usable recording" in message
