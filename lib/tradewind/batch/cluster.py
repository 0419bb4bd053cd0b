"""The same map and sum on a Dask cluster whose workers see the same files."""

import logging
import operator
import pickle
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial, reduce
from typing import Any

from threadpoolctl import threadpool_limits

from tradewind.batch.workers import Progress, Result, Shard, Unit, Workers
from tradewind.errors import InputError

log = logging.getLogger(__name__)

_CONNECT_SECONDS = 10


class ClusterWorkers(Workers):
    """Units run wherever the scheduler puts them; results still arrive, and are summed, in order."""

    def __init__(self, address: str, jobs: int | None = None, progress: Progress | None = None) -> None:
        super().__init__(jobs, progress)
        self._address, self._local = address, Workers(jobs, progress)

    @property
    def local(self) -> Workers:
        return self._local

    def share(self, function: Callable[[Sequence[Unit], Workers], Result], units: Sequence[Unit]) -> Result:
        with self._connection() as client:
            threads = list(client.nthreads().values()) or [1]
        runs = [Shard(index + 1, len(threads)).of(units) for index in range(len(threads))]
        return reduce(operator.iadd, self.map(partial(_on_threads, function, min(threads)), runs))

    @contextmanager
    def _connection(self) -> Iterator[Any]:
        try:
            import distributed
        except ImportError:
            raise InputError("--scheduler needs Dask; install Tradewind with its `cluster` extra") from None
        try:
            client = distributed.Client(self._address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(f"no Dask scheduler answers at {self._address}; check the address") from None
        with client:
            if not client.nthreads():
                log.warning("waiting for a worker to join %s", self._address)
                client.wait_for_workers(1)
            try:
                yield client
            except distributed.KilledWorker:
                raise InputError(
                    "a work unit killed every Dask worker that tried it, most likely for lack of memory; "
                    "give the workers more and run again (training resumes from its checkpoint)"
                ) from None

    @contextmanager
    def _submitter(self, function: Callable[[Unit], Result]) -> Iterator[Callable[[Unit], Future[Result]]]:
        with self._connection() as client:
            self.jobs = sum(client.nthreads().values()) or 1
            # The function carries the model. As a task rather than scattered data, it outlives any worker's death.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                shared = client.submit(_unpack, pickle.dumps(function, pickle.HIGHEST_PROTOCOL), pure=False)
            yield lambda unit: client.submit(_apply, shared, _Opaque(unit), pure=False)


def _on_threads(function: Callable[[Sequence[Unit], Workers], Result], jobs: int, units: Sequence[Unit]) -> Result:
    return function(units, Workers(jobs))


class _Opaque:
    """Keeps Dask from searching a unit's lists and tuples for tasks."""

    def __init__(self, unit: object) -> None:
        self.unit = unit


def _unpack(packed: bytes) -> object:
    return pickle.loads(packed)


def _apply(function: Callable[[object], Result], wrapped: _Opaque) -> Result:
    threadpool_limits(1)  # left in force: the worker's other threads are in the middle of their own units
    return function(wrapped.unit)
