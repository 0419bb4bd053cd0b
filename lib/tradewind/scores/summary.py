"""The figures that are reported for a system."""

from typing import Any

import numpy as np

from tradewind.arrays import Array
from tradewind.errors import InputError
from tradewind.scores.metrics import Curve, rates_at
from tradewind.scores.trials import Trials, rows_of
from tradewind.scores.windows import WindowScores


def trial_summary(scored: Trials, key: Trials, threshold: float | None = None) -> dict[str, Any]:
    """Figures for the key's trials, each of which must have a score."""
    assert scored.scores is not None
    scores, targets = scored.scores[rows_of(key, scored)], _labels(key)
    return _figures(scores[targets], scores[~targets], threshold)


def window_summary(windows: WindowScores, key: Trials, threshold: float | None = None) -> dict[str, Any]:
    """Figures for all the decided windows of the key's trials, pooled under one threshold."""
    classes = np.full(len(windows.trials), -1, np.int8)
    classes[rows_of(key, windows.trials)] = _labels(key)
    classes = np.repeat(classes, np.diff(windows.offsets))
    targets, nontargets = windows.scores[classes == 1], windows.scores[classes == 0]
    figures = _figures(targets[~np.isnan(targets)], nontargets[~np.isnan(nontargets)], threshold)
    return figures | {
        "weer": figures["eer"],
        "decided_targets": figures["targets"] / len(targets),
        "decided_nontargets": figures["nontargets"] / len(nontargets),
    }


def _labels(key: Trials) -> Array:
    if key.targets is None:
        raise InputError("the key has no third column; label each trial target or nontarget")
    return key.targets


def _figures(targets: Array, nontargets: Array, threshold: float | None) -> dict[str, Any]:
    curve = Curve.of(targets, nontargets)
    figures = {"targets": len(targets), "nontargets": len(nontargets), "eer": curve.eer(), "min_dcf": curve.min_dcf()}
    if threshold is not None:
        miss, false_alarm = rates_at(threshold, targets, nontargets)
        figures |= {"threshold": threshold, "miss": miss, "false_alarm": false_alarm}
    return figures


def format_summary(summary: dict[str, Any]) -> str:
    windowed = "decided_targets" in summary
    lines = [
        f"{summary['targets']:,} target and {summary['nontargets']:,} non-target {'windows' if windowed else 'trials'}",
        f"{'WEER' if windowed else 'EER':8}{summary['eer']:.2%}",
        f"minDCF  {summary['min_dcf']:.4f} (target prior 0.01)",
    ]
    if windowed:
        lines.append(
            f"decided {summary['decided_targets']:.1%} of target, {summary['decided_nontargets']:.1%} of others"
        )
    if "threshold" in summary:
        lines.append(
            f"at {summary['threshold']}: {summary['miss']:.2%} missed, {summary['false_alarm']:.2%} false alarms"
        )
    return "\n".join(lines) + "\n" + (format_summary(summary["windows"]) if "windows" in summary else "")
