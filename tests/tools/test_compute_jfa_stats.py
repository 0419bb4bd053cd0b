from pathlib import Path

import numpy as np

from support import run
from tradewind.io.lists import read_segments
from tradewind.io.statistics import StatisticsFiles


def test_holds_the_listed_recordings_as_compute_stats_makes_them(factors):
    run("ComputeJFAStats --features feat.h5 --list background.lst --world gmm.h5 -o out.h5")
    listed, everything = (StatisticsFiles([Path(name)]) for name in ("out.h5", "stats.h5"))
    assert list(listed) == read_segments(Path("background.lst"))
    np.testing.assert_array_equal(listed.stacked(list(listed)).first, everything.stacked(list(listed)).first)
