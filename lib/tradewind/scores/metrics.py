"""Error rates and detection costs. A trial is accepted when its score is at or above the threshold."""

from dataclasses import dataclass

import numpy as np

from tradewind.arrays import Array
from tradewind.errors import InputError


@dataclass(frozen=True)
class Curve:
    """Miss and false-alarm rates (P,) as the threshold rises, from accepting everything to accepting nothing."""

    misses: Array
    false_alarms: Array

    @classmethod
    def of(cls, targets: Array, nontargets: Array) -> "Curve":
        """The corners of the curve: just below and just above each target score. Tied scores move together."""
        if not len(targets) or not len(nontargets):
            raise InputError(
                f"error rates need both kinds of trial; there are {len(targets):,} targets and "
                f"{len(nontargets):,} non-targets"
            )
        thresholds, ties = np.unique(targets, return_counts=True)
        nontargets, missed = np.sort(nontargets), np.cumsum(ties)
        rejected = np.stack([np.searchsorted(nontargets, thresholds, side) for side in ("left", "right")], axis=1)
        misses = np.stack((missed - ties, missed), axis=1).ravel() / len(targets)
        return cls(np.r_[0, misses, 1], np.r_[1, 1 - rejected.ravel() / len(nontargets), 0])

    def eer(self) -> float:
        """The rate at which misses equal false alarms, by linear interpolation along the curve (NIST's rule)."""
        gaps = self.misses - self.false_alarms
        after = int(np.searchsorted(gaps, 0))
        return float(np.interp(0, gaps[after - 1 : after + 1], self.misses[after - 1 : after + 1]))

    def min_dcf(self, target_prior: float = 0.01, miss_cost: float = 1, false_alarm_cost: float = 1) -> float:
        """The least detection cost over thresholds, divided by that of the better fixed decision."""
        miss, false_alarm = miss_cost * target_prior, false_alarm_cost * (1 - target_prior)
        return float((miss * self.misses + false_alarm * self.false_alarms).min() / min(miss, false_alarm))


def rates_at(threshold: float, targets: Array, nontargets: Array) -> tuple[float, float]:
    """The miss and false-alarm rates."""
    return float(np.mean(targets < threshold)), float(np.mean(nontargets >= threshold))
