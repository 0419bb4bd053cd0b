"""What the report keeps of a system. It is small, so that its scores can be let go before the next are read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tradewind.arrays import Array, blocks
from tradewind.scores.bootstrap import Estimates
from tradewind.scores.changes import Timeline
from tradewind.scores.metrics import Population
from tradewind.scores.summary import Measured, Summary
from tradewind.scores.trials import BLOCK

#: The target priors, as log odds, of the Bayes-error plot.
LOG_ODDS = np.linspace(-8, 4, 121)
_CURVE_POINTS = 400
_WORST = 5


class SpeakerErrors(NamedTuple):
    name: str
    errors: int
    trials: int


@dataclass(frozen=True)
class Findings:
    summary: Summary
    estimates: Estimates
    false_alarms: Array  # (P,) along the DET curve
    misses: Array  # (P,)
    edges: Array  # (B + 1,) of the histograms' bins
    densities: Array  # (2, B) of targets and non-targets
    bayes_errors: Array  # (2, len(LOG_ODDS)) actual and minimum normalised cost
    most_missed: Sequence[SpeakerErrors]
    most_imitated: Sequence[SpeakerErrors]

    @classmethod
    def of(cls, measured: Measured, summary: Summary) -> "Findings":
        curve, classes = measured.curve, (measured.targets, measured.nontargets)
        kept, edges = _points_to_draw(len(curve.misses)), _bin_edges(classes)
        return cls(
            summary,
            measured.estimates,
            curve.false_alarms[kept],
            curve.misses[kept],
            edges,
            np.array([np.diff(kind.below(edges)) for kind in classes]),
            _bayes_errors(measured),
            *_worst_speakers(measured),
        )


def _points_to_draw(points: int) -> Array:
    """Evenly along a curve, and densely towards both ends, where the DET's axes stretch it."""
    last, tail = points - 1, np.geomspace(1, points, _CURVE_POINTS).astype(int) - 1
    return np.unique(np.r_[tail, last - tail, np.linspace(0, last, _CURVE_POINTS).astype(int)])


def _bin_edges(classes: Sequence[Population]) -> Array:
    """The outermost scores are left off, so that a fill value does not squeeze the rest into one bin."""
    cells = [cell for kind in classes for cell in kind.cells]
    low = float(min(cell[len(cell) // 200] for cell in cells))
    high = float(max(cell[-1 - len(cell) // 200] for cell in cells))
    margin = 0.05 * (high - low) or 1
    return np.linspace(low - margin, high + margin, int(np.clip(2 * min(map(len, classes)) ** 0.5, 24, 100)))


def telling_timelines(lines: Sequence[Timeline], most: int = 6) -> list[tuple[str, Timeline]]:
    """Some trials worth drawing, each with the reason: a typical one, then the worst of each kind."""
    lines = [line for line in lines if len(line.scores)]
    taken = [line for line in lines if len(line.takeovers())]
    calm = [line for line in lines if not len(line.takeovers())]
    chosen = [("takeover", line) for line in taken[: most - 2]] + [("owner only", line) for line in calm[:2]]
    if lines and lines[0].lock_after:
        taken.sort(key=lambda line: line.locks().delays.max())
        false = [line for line in lines if line.locks().false.any()]
        false.sort(key=lambda line: -line.locks().false.sum())
        chosen = [("median delay", line) for line in taken[len(taken) // 2 :][:1]]
        chosen += [("slowest to lock", line) for line in taken[:-3:-1]]
        chosen += [("false lock", line) for line in false[:2]] + [("owner only", line) for line in calm[:1]]
    first_reasons = {line.name: reason for reason, line in reversed(chosen)}
    return [(reason, line) for reason, line in chosen if first_reasons[line.name] == reason]


def _bayes_errors(measured: Measured) -> Array:
    priors, hull = 1 / (1 + np.exp(-LOG_ODDS)), measured.curve.hull()
    actual = priors * measured.targets.below(-LOG_ODDS) + (1 - priors) * (1 - measured.nontargets.below(-LOG_ODDS))
    least = (np.outer(hull.misses, priors) + np.outer(hull.false_alarms, 1 - priors)).min(axis=0)
    return np.array([actual, least]) / np.minimum(priors, 1 - priors)


def _worst_speakers(measured: Measured) -> tuple[list[SpeakerErrors], list[SpeakerErrors]]:
    """At the EER's threshold: who is missed most, and whose models accept most impostors."""
    speakers, threshold = measured.yardstick.conditions.speakers, measured.curve.eer_threshold()
    tally = np.zeros(4 * len(speakers.names), int)
    for block in blocks(len(measured.scores), 4 * BLOCK):
        scores, labels = measured.scores[block], measured.labels[block]
        places = 4 * speakers.of_model[measured.trials.models[block]] + 2 * labels + ((scores >= threshold) != labels)
        tally += np.bincount(places[~np.isnan(scores)], minlength=len(tally))

    def worst(target: int) -> list[SpeakerErrors]:
        right, wrong = tally.reshape(-1, 2, 2)[:, target].T
        # The added trials keep someone with one trial, and that one wrong, from heading the list.
        order = np.argsort(-wrong / (right + wrong + 5), kind="stable")[:_WORST]
        return [SpeakerErrors(speakers.names[i], int(wrong[i]), int(right[i] + wrong[i])) for i in order if wrong[i]]

    return worst(1), worst(0)
