from pathlib import Path

from support import run, write
from tradewind.frontend.labels import mask_of, runs_of
from tradewind.io.features import open_labels, write_labels
from tradewind.io.header import Header


def test_smooths_each_side_and_removes_their_overlap():
    runs = {"call:a": [(0, 40), (45, 100), (150, 153)], "call:b": [(80, 140)], "alone": [(80, 140)]}
    write_labels(Path("speech.h5"), Header(), [(name, mask_of(spans, 200)) for name, spans in runs.items()])
    write("sides.lst", "call:a call:b\n")
    run("LabelFusion --labels speech.h5 --pairs sides.lst -o clean.h5")
    cleaned = {name: runs_of(mask).tolist() for name, mask in open_labels([Path("clean.h5")]).items()}
    assert cleaned == {"call:a": [[0, 80]], "call:b": [[100, 140]], "alone": [[80, 140]]}
