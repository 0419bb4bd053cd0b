"""Each model's own threshold, as text."""

import re
from pathlib import Path

from tradewind.errors import InputError
from tradewind.io.lists import numbered_lines


def read_thresholds(path: Path) -> dict[str, float]:
    """`model threshold` lines."""
    thresholds: dict[str, float] = {}
    for number, line in numbered_lines(path):
        match = re.fullmatch(r"(\S+)\s+([-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)", line)
        if not match and not thresholds and line.lower().split()[1:] == ["threshold"]:
            continue
        if not match or match[1] in thresholds or abs(float(match[2])) > 1e30:
            raise InputError(f"{path}, line {number}: expected a model not listed before, a space and its threshold")
        thresholds[match[1]] = float(match[2])
    return thresholds
