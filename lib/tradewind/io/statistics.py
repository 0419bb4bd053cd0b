"""Each recording's Baum-Welch statistics, centred and whitened by the world."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from tradewind.factors.statistics import Centred
from tradewind.io.collection import Collection, write_collection
from tradewind.io.header import Header


class StatisticsFiles(Collection[Centred]):
    def __init__(self, paths: Sequence[Path]) -> None:
        super().__init__(paths, "statistics")

    def __getitem__(self, name: str) -> Centred:
        return Centred(**self.arrays(name))

    def stacked(self, ids: Sequence[str]) -> Centred:
        return Centred(self.rows(ids, "counts"), self.rows(ids, "first"))


def write_statistics(path: Path, header: Header, items: Iterable[tuple[str, Centred]]) -> int:
    return write_collection(path, replace(header, kind="statistics"), ((name, vars(item)) for name, item in items))
