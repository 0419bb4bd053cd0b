from pathlib import Path

from support import refusal, run, write
from tradewind.io.lists import read_groups

COMMAND = "SplitSpeakers --list all.lst --held-out held.lst -o rest.lst"


def test_holds_out_at_most_half_of_the_speakers_and_those_with_least():
    write("all.lst", "".join(f"s{i} {' '.join(f'u{i}-{j}' for j in range(1 if i < 7 else 20))}\n" for i in range(10)))
    run(COMMAND)
    held, rest = read_groups(Path("held.lst")), read_groups(Path("rest.lst"))
    assert [len(segments) for segments in held.values()] == [1] * 5
    assert len(rest) == 5 and held | rest == read_groups(Path("all.lst"))


def test_refuses_a_split_that_would_not_separate_people():
    write("all.lst", "a x y\n")
    assert "one speaker" in refusal(COMMAND)
    write("all.lst", "a x y\nb y z\n")
    assert "y to two speakers" in refusal(COMMAND)
