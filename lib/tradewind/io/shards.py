"""Putting the outputs of shards back together."""

from collections.abc import Sequence
from pathlib import Path

from tradewind.errors import InputError
from tradewind.io.header import Header, read_header

_VARY_BY_SHARD = ("shard", "output", "jobs", "quiet", "scheduler")


def in_shard_order(paths: Sequence[Path]) -> list[Path]:
    """The files in order, if they are all the shards of one job, once each."""
    headers = [read_header(path) for path in paths]
    by_index: dict[int, Path] = {}
    total = headers[0].notes.get("shard", (1, 1))[1]
    for path, header in zip(paths, headers, strict=True):
        index, count = header.notes.get("shard", (1, 1))
        header.require_match(headers[0])
        if count != total or _job(header) != _job(headers[0]):
            raise InputError(f"{path} and {paths[0]} are not shards of one job: their commands differ")
        if index in by_index:
            raise InputError(f"shard {index}/{total} is given twice, as {by_index[index]} and {path}")
        by_index[index] = path
    if missing := [f"{index}/{total}" for index in range(1, total + 1) if index not in by_index]:
        raise InputError(f"missing shard {', '.join(missing)}; give all {total}")
    return [by_index[index] for index in sorted(by_index)]


def _job(header: Header) -> tuple[str, dict[str, object]]:
    return header.kind, {key: value for key, value in header.settings.items() if key not in _VARY_BY_SHARD}
