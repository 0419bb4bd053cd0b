from pathlib import Path

import pytest

from support import refusal, run, write
from tradewind.io.lists import read_groups
from tradewind.io.models import load_model
from tradewind.live.system import Bundle

pytestmark = pytest.mark.usefixtures("live")


def command(world="ava/world.h5", features="ava/feat.h5", windows="settings/ava/WindowTest.yaml"):
    return (
        f"MakeBundle --world {world} --features {features} --list ava/impostors.lst "
        f"--enrolment settings/ava/TrainTarget.yaml --windows {windows} -o new.h5"
    )


def test_holds_the_settings_and_a_share_of_each_held_out_speaker():
    run(command(), "--seconds", 10)
    bundle, _ = load_model(Path("new.h5"), Bundle)
    assert bundle.system.windows.min_speech == 0.3 and "variances" in bundle.system.method.adaptation.adapt
    assert {impostor.name: len(impostor.frames) for impostor in bundle.impostors} == dict.fromkeys(
        read_groups(Path("ava/impostors.lst")), 303
    )


def test_refuses_what_cannot_run_live():
    assert "needs the whole file" in refusal(command("hmm.h5", "feat.h5"))
    assert "2.5 s" in refusal(command(windows=write("long.yaml", "window: 201")))
    run("EnergyDetector --features raw.h5 --method causal -o causal.h5")
    run("NormFeat --features raw.h5 --labels causal.h5 --method sliding --window 51 -o centred.h5")
    run(
        "TrainTCHMM --features centred.h5 --list ava/world.lst --states 2 --context 0 --gaussians 1 -o centred-world.h5"
    )
    assert "looks 0.285 s ahead" in refusal(command("centred-world.h5", "centred.h5"))
