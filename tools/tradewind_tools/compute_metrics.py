import json
import sys
from dataclasses import dataclass
from pathlib import Path

from tradewind.settings import setting
from tradewind_tools.shared.command import Tool
from tradewind_tools.shared.options import Common


@dataclass(frozen=True, kw_only=True)
class Options(Common):
    """Measure scores or window scores against a key: EER or WEER, minDCF, and the error rates at a threshold.

    Example:
      ComputeMetrics --scores scores.txt --key trials.lst --json
    """

    scores: tuple[Path, ...] = setting("scores, or WindowTest's window scores")
    key: Path = setting("`model segment target|nontarget` lines")
    windows: Path | None = setting("window scores of the same system, to report beside the scores", None)
    threshold: float | None = setting("also give the miss and false-alarm rates at this threshold", None)
    json: bool = setting("write JSON, with rates as fractions", False)
    output: Path | None = setting("where to write (default: standard output)", None, written=True)


def run(options: Options) -> None:
    from tradewind.io.atomic import write_text
    from tradewind.io.header import is_hdf5_name, read_header
    from tradewind.io.trials import read_scores, read_trials
    from tradewind.io.windows import read_windows
    from tradewind.scores.summary import format_summary, trial_summary, window_summary

    key, first = read_trials(options.key), options.scores[0]
    if is_hdf5_name(first) and read_header(first).kind == "windows":
        summary = window_summary(read_windows(first), key, options.threshold)
    else:
        summary = trial_summary(read_scores(options.scores), key, options.threshold)
    if options.windows:
        windows = window_summary(read_windows(options.windows), key, options.threshold)
        summary |= {"weer": windows["weer"], "windows": windows}
    text = json.dumps(summary, indent=2) + "\n" if options.json else format_summary(summary)
    if options.output:
        write_text(options.output, text)
    else:
        sys.stdout.write(text)


main = Tool("ComputeMetrics", Options, run)
