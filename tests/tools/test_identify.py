import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile

import tradewind
from live_support import RATE, json_lines
from support import refusal, run
from tradewind.io.lists import read_groups

pytestmark = pytest.mark.usefixtures("systems")

COMMAND = "Identify --system gmm-system.h5 --people people --false-accept 0.15"


@pytest.fixture(autouse=True)
def known(systems):
    """Three people whom the system was not trained on."""
    names = list(read_groups(Path("enrol.lst")))[:3]
    for name in names:
        shutil.copytree(f"voices/{name}", f"people/{name}")
    return names


def probes(*names):
    return [f"voices/{name}/session1/take3.wav" for name in names]


def test_names_known_people_but_neither_strangers_nor_silence(known):
    soundfile.write("silent.wav", np.zeros(RATE), RATE)
    files = [*probes(*read_groups(Path("enrol.lst"))), "silent.wav"]
    lines = json_lines(run("Identify --system gmm-system.h5 --people people", *files).out)
    assert [line["file"] for line in lines] == files
    assert [line["person"] for line in lines] == [*known, *[None] * (len(files) - len(known))]
    ratios = [llr for _, llr in lines[0]["ranking"]]
    assert len(ratios) == 3 and ratios == sorted(ratios, reverse=True) and lines[-1]["ranking"] == []


def test_profiles_stand_for_their_audio(known):
    expected = json_lines(run(COMMAND, *probes(*known)).out)
    run(f"Enrol --world gmm-system.h5 -o people/{known[1]}.h5", *sorted(Path("people", known[1]).rglob("*.wav")))
    assert "both a profile and audio" in refusal(COMMAND, *probes(*known))
    shutil.rmtree(f"people/{known[1]}")
    assert json_lines(run(COMMAND, *probes(*known)).out) == expected
    Path("people", known[1]).mkdir()
    Path(f"people/{known[1]}.h5").rename(f"people/{known[1]}/voice.profile")
    assert json_lines(run(COMMAND, *probes(*known)).out) == expected


@pytest.mark.parametrize("system", ["gmm-system.h5", "ivector-system.h5"])
def test_a_gallery_stands_for_its_folder(known, system):
    shutil.copy(probes("voice001")[0], 'people/Zoë "a", b.wav')  # enrolled on fewer recordings than the others
    replace(tradewind.load(system).enrol(probes("voice016")), traits=None).save("people/no traits.h5")
    run(f"MakeGallery --system {system} --people people -o people.h5")
    assert Path("people.h5").stat().st_mode & 0o777 == 0o600
    folder, gallery = (
        run(f"Identify --system {system} --people {p}", *probes(*known)) for p in ("people", "people.h5")
    )
    assert gallery.out == folder.out and len(json_lines(gallery.out)[0]["ranking"]) == 5
    loaded, (probe,) = tradewind.load(system), probes(known[0])
    ranking = loaded.identify(probe, loaded.open_gallery("people.h5")).ranking
    assert dict(ranking) == pytest.approx(dict(json_lines(gallery.out)[0]["ranking"]), abs=1e-3)
    with pytest.raises(tradewind.InputError, match="open_gallery"):
        loaded.identify(probe, "people.h5")


def test_a_gallery_is_bound_to_its_system_and_kept_out_of_its_folder():
    make = "MakeGallery --system gmm-system.h5 --people people -o"
    run(make, "people.h5")
    other = "Identify --system ivector-system.h5 --people"
    assert "people.h5 was not enrolled with this system" in refusal(other, "people.h5", *probes("voice001"))
    assert "kind 'gmm', where gallery" in refusal(other, "gmm.h5", *probes("voice001"))
    assert "neither a folder" in refusal(other, "enrol.lst", *probes("voice001"))
    assert "write it outside" in refusal(make, "people/all.h5")
    run("Enrol --world ivector-system.h5 -o people/other.h5", *probes("voice001"))
    assert "other was not enrolled with this system" in refusal(make, "people.h5")


def test_bad_input_is_named():
    assert "absent.wav" in refusal(COMMAND, "absent.wav")
    Path("empty").mkdir()
    assert "holds neither" in refusal("Identify --system gmm-system.h5 --people empty", *probes("voice001"))
    Path("empty/broken.wav").write_bytes(b"RIFF")
    skipping = "Identify --system gmm-system.h5 --on-unusable skip --people empty"
    assert "broken.wav" in refusal(skipping, *probes("voice001"))
    shutil.copyfile("gmm.h5", "people/world.h5")
    assert "kind 'gmm'" in refusal(COMMAND, *probes("voice001"))
