from dataclasses import dataclass
from pathlib import Path

from tradewind.errors import InputError
from tradewind.settings import setting
from tradewind_tools.shared.command import Tool
from tradewind_tools.shared.options import Common


@dataclass(frozen=True, kw_only=True)
class Options(Common):
    """Join scores or window scores of different trials, such as each gender's, in the order of a trial list.

    Every listed trial must be in exactly one of the files.

    Example:
      MergeScores female.h5 male.h5 --trials trials.lst -o scores.txt
    """

    parts: tuple[Path, ...] = setting("the score files, or the window score files", positional=True)
    trials: Path = setting("`model segment` lines")
    output: Path | None = setting("HDF5 if named .h5, else text (default: standard output)", None, written=True)


def run(options: Options) -> None:
    from dataclasses import replace

    from tradewind.io.header import is_hdf5_name
    from tradewind.io.trials import read_scores, read_trials, recorded_fill, write_trials
    from tradewind.io.windows import holds_windows, read_windows, write_windows
    from tradewind.scores.trials import scores_for
    from tradewind.scores.windows import merged
    from tradewind_tools.shared.job import Job

    job, trials = Job(options), replace(read_trials(options.trials), targets=None, conditions={})
    header = job.header(fill=recorded_fill(options.parts))
    if options.output and is_hdf5_name(options.output) and all(map(holds_windows, options.parts)):
        parts = list(map(read_windows, options.parts))
        if len({part.layout for part in parts}) > 1:
            raise InputError("the files' windows differ in length or hop; score them with the same settings")
        write_windows(options.output, header, parts[0].layout, trials, *merged(parts, trials))
    else:
        write_trials(options.output, replace(trials, scores=scores_for(trials, read_scores(options.parts))), header)
    job.report(len(trials), "trial", "merged")


main = Tool("MergeScores", Options, run)
