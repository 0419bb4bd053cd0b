from pathlib import Path

import pytest

from support import refusal, run, write
from tradewind.experiment import work
from tradewind.io.lists import read_groups, read_segments

PREPARE = "PrepareWork --protocol data -o work"


def audio_list(speakers):
    return "".join(f"{speaker}{take} {speaker}/{take}.wav\n" for speaker in speakers for take in "12")


@pytest.fixture(autouse=True)
def protocol():
    write("data/audio.lst", audio_list("abcdefxy"))
    write("data/background.lst", "".join(f"{speaker} {speaker}1 {speaker}2\n" for speaker in "abcdef"))
    write("data/enrol.lst", "x x1\ny y1\n")
    write("data/trials.lst", "x x2 target\ny x2 nontarget\ny y2 target\n")


def write_dev(first, second):
    write("data/dev/enrol.lst", f"one {first}1\n")
    write("data/dev/trials.lst", f"one {first}2 target\none {second}2 nontarget\n")


def test_held_out_speakers_are_in_no_training_list_and_get_worlds_of_their_own():
    run(PREPARE)
    held_out = read_groups(Path("work/lists/dev/enrol.lst"))
    assert len(held_out) == 2 and "WORLDS := .\n" in Path("work/dev/plan.mk").read_text()
    for stage in ("world", "tv", "backend", "cohort"):
        assert read_groups(Path(f"work/lists/dev/{stage}.lst")).keys() == set("abcdef") - held_out.keys()
        assert list(read_groups(Path(f"work/lists/{stage}.lst"))) == list("abcdef")


def test_a_dev_protocol_brings_its_audio_and_shares_the_worlds():
    write_dev("p", "q")
    write("data/dev/audio.lst", audio_list("pq"))
    run(PREPARE)
    assert "data/dev/p/1.wav" in Path("work/lists/audio.lst").read_text()
    assert "WORLDS := ..\n" in Path("work/dev/plan.mk").read_text()
    write_dev("a", "q")
    run(PREPARE)
    assert "a2" not in read_segments(Path("work/lists/dev/world.lst"))
    assert "WORLDS := .\n" in Path("work/dev/plan.mk").read_text()


def test_a_dev_protocol_may_not_hold_tests_or_rename_audio():
    write_dev("a", "x")
    assert "1 of the test segments, such as x2" in refusal(PREPARE)
    write("data/dev/audio.lst", "a1 other.wav\n")
    assert "rename one" in refusal(PREPARE)


def test_unchanged_lists_are_not_read_again_but_a_lost_one_is_restored(monkeypatch):
    run(PREPARE)
    with monkeypatch.context() as patch:
        patch.delattr(work, "read_protocol")
        run(PREPARE)
    Path("work/lists/pairs.h5").unlink()
    date = Path("work/lists/key.h5").stat().st_mtime_ns
    run(PREPARE)
    assert Path("work/lists/pairs.h5").exists() and Path("work/lists/key.h5").stat().st_mtime_ns == date


def test_a_split_needs_every_speakers_value_and_keeps_it_out_of_the_makefile():
    assert "gives none for 2 of enrol.lst's 2 lines" in refusal(f"{PREPARE} --split room")
    write("data/meta.tsv", "id\troom\n" + "".join(f"{s}\t{'../$(a)' if s in 'abx' else 'b'}\n" for s in "abcdefxy"))
    run(f"{PREPARE} --split room")
    assert "$" not in Path("work/plan.mk").read_text() and len(list(Path("work/split").iterdir())) == 2
    assert Path("work/split/b/lists/trials.lst").read_text() == "y x2 nontarget\ny y2 target\n"


def test_someone_elses_folder_is_not_overwritten():
    write("work/lists/mine.txt", "")
    assert "choose another WORK" in refusal(PREPARE)


def test_every_unknown_id_is_listed_unless_the_lists_name_things_differently():
    write("data/enrol.lst", "x x1\ny y1 " + " ".join(f"gone{number}" for number in range(300)))
    message = refusal(PREPARE)
    assert message.count("in enrol.lst but not audio.lst") == 300 and "300 in all" in message.splitlines()[-1]
    write("data/background.lst", "a a1.wav a2.wav\nb b1.wav b2.wav")
    (message,) = refusal(PREPARE).splitlines()
    assert "none of background.lst's 4 ids" in message and "'a1.wav'" in message and "'a1'" in message


def test_a_repeated_trial_is_refused_before_any_work():
    write("data/trials.lst", "x x2 target\ny x2 nontarget\nx x2 target\n")
    assert "1 trial repeated in trials.lst, such as x x2" in refusal(PREPARE)
