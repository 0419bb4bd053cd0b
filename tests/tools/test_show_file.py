import json

import yaml

from support import refusal, run


def test_says_what_a_file_holds_and_how_it_was_made(small):
    shown = yaml.safe_load(run("ShowFile gmm-models.h5").out)
    assert (shown["kind"], shown["items"], shown["arrays"]["mean_shifts"]) == ("speakers", 8, "float32 [8, 32, 26]")
    assert shown["command"].startswith("TrainTarget --features feat.h5")
    assert shown["depends"]["world"] == json.loads(run("ShowFile gmm.h5 --json").out)["depends"]["world"]
    assert run("ShowFile feat.h5 --field depends.frontend.cepstra.rate").out == "8000\n"


def test_other_files_are_refused(small):
    assert "not an HDF5 file" in refusal("ShowFile trials.lst")
    assert "absent.h5: No such file" in refusal("ShowFile absent.h5")
