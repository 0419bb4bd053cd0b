from pathlib import Path

import numpy as np
import pytest
import soundfile

from live_support import owner, speech
from support import refusal, run, write
from tradewind.io.foreign.turns import read_rttm
from tradewind.io.lists import read_groups

pytestmark = pytest.mark.usefixtures("small")


def test_every_owner_gets_a_control_and_takeovers_with_their_truth():
    run("SpliceSpeakers --protocol experiment/lists --takeovers 2 --seconds 6 --rate 8000 -o spliced")
    truth, recordings = read_rttm(Path("spliced/truth.rttm")), read_groups(Path("spliced/trials.lst"))
    assert list(recordings) == list(read_groups(Path("enrol.lst")))
    for model, names in recordings.items():
        assert [truth[name][0].label for name in names] == [model] * 3
        successors = [truth[name][1].label for name in names]
        assert successors[0] == model and len(set(successors)) == 3
        assert all(soundfile.info(f"spliced/{name}.wav").duration == truth[name][1].end for name in names)
    control = soundfile.read(f"spliced/{recordings[owner()[0]][0]}.wav", dtype="float32")[0]
    np.testing.assert_array_equal(control, speech("target", 3)[: 10 * 8000])


def test_needs_labels():
    for name in ("audio", "background", "enrol"):
        write(f"blind/{name}.lst", Path(f"{name}.lst").read_text())
    write("blind/trials.lst", Path("trials.lst").read_text().replace(" nontarget", "").replace(" target", ""))
    assert "no third column" in refusal("SpliceSpeakers --protocol blind -o spliced")
