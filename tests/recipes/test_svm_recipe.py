import json
from pathlib import Path

from support import ROOT, make


def test_runs_on_the_demo_settings(small):
    make("DATA=experiment/lists", "WORK=work", f"SETTINGS={ROOT / 'cfg/demo.yaml'}", "SYSTEMS=svm", "svm/metrics.json")
    assert json.loads(Path("work/svm/metrics.json").read_text())["eer"] < 0.25
