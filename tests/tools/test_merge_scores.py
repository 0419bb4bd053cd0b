from pathlib import Path

from scored import save_windows
from support import refusal, run, write
from tradewind.io.windows import read_windows


def test_scores_follow_the_trial_list():
    write("trials.lst", "a x\nb y\na z\n")
    write("f.txt", "a z 3\na x 1\n")
    write("m.txt", "b y 2\n")
    assert run("MergeScores f.txt m.txt --trials trials.lst").out == "a x 1\nb y 2\na z 3\n"
    assert "such as 'b y'" in refusal("MergeScores f.txt --trials trials.lst -o all.txt")
    assert "repeated" in refusal("MergeScores f.txt m.txt m.txt --trials trials.lst -o all.txt")


def test_windows_follow_the_trial_list():
    write("trials.lst", "a x\nb y\na z\n")
    save_windows("f.h5", {("a", "z"): [], ("a", "x"): [1, 2]})
    save_windows("m.h5", {("b", "y"): [3, 4, 5]})
    run("MergeScores m.h5 f.h5 --trials trials.lst -o all.h5")
    windows = read_windows(Path("all.h5"))
    assert (windows.offsets.tolist(), windows.scores.tolist()) == ([0, 2, 5, 5], [1, 2, 3, 4, 5])
