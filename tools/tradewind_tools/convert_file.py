from dataclasses import dataclass
from pathlib import Path

from tradewind.settings import setting
from tradewind_tools.shared.command import Tool
from tradewind_tools.shared.options import Common


@dataclass(frozen=True, kw_only=True)
class Options(Common):
    """Convert scores between HDF5 and text. A window file gives its whole-recording scores.

    Example:
      ConvertFile scores.h5 -o scores.txt
    """

    inputs: tuple[Path, ...] = setting("the files to convert", positional=True)
    output: Path | None = setting("the converted file (default: text on standard output)", None, written=True)


def run(options: Options) -> None:
    from tradewind.io.trials import read_scores, write_trials
    from tradewind_tools.shared.job import Job

    job, scores = Job(options), read_scores(options.inputs)
    write_trials(options.output, scores, job.header())
    job.report(len(scores), "trial", "converted")


main = Tool("ConvertFile", Options, run)
