"""Where shards are worked on: in this process, or on a Dask cluster."""

import logging
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from phraseme import progress
from phraseme.errors import InputError, PhrasemeError, require_extra
from phraseme.options import Sharding

Label = TypeVar("Label")
T = TypeVar("T")

_ONE_AT_A_TIME = threading.Lock()  # a worker's threads share its models, each of which uses all its cores
_LEAST_AHEAD = 4
_LONGEST_QUEUE = 1000  # with tasks that need no work


def _alone(work: Callable[[], T]) -> T:
    with _ONE_AT_A_TIME:
        return work()


class Workers:
    def __init__(self, client: Any = None) -> None:
        self._client = client

    def call(self, work: Callable[[], T]) -> T:
        result: T
        ((_, result),) = self.map([(None, work)])  # type: ignore[assignment]
        return result

    def map(self, tasks: Iterable[tuple[Label, Callable[[], T] | None]]) -> Iterator[tuple[Label, T | None]]:
        """Each label with the result of its work, if it has any, in order. Few tasks are read ahead."""
        if self._client is None:
            yield from ((label, work and work()) for label, work in tasks)
            return
        queue: deque[tuple[Label, Any]] = deque()
        for label, work in tasks:
            queue.append((label, work and self._client.submit(_alone, work, pure=False)))
            ahead = max(_LEAST_AHEAD, 2 * len(self._client.nthreads())) if work else _LONGEST_QUEUE
            while queue and (len(queue) > ahead or queue[0][1] is None or queue[0][1].done()):
                yield self._finished(*queue.popleft())
        while queue:
            yield self._finished(*queue.popleft())

    def _finished(self, label: Label, future: Any) -> tuple[Label, Any]:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        try:
            return label, future and future.result()
        except KilledWorker:
            raise PhrasemeError("a shard ended several workers. Give each more memory, or start fewer.") from None
        except CancelledError:
            raise PhrasemeError("the cluster has gone away. With --run-dir, the same command resumes.") from None


@contextmanager
def open_workers(options: Sharding) -> Iterator[Workers]:
    if options.workers is None and options.scheduler is None:
        yield Workers()
        return
    if options.workers is not None and (options.scheduler or options.workers < 1):
        raise InputError("give either --workers, at least 1, or --scheduler.")
    require_extra("cluster", "a cluster", "distributed", "cryptography")
    import distributed

    with ExitStack() as stack:
        progress.report("Starting workers", 0, None)
        address = options.scheduler or stack.enter_context(_local_cluster(options.workers or 1))
        try:
            client = stack.enter_context(distributed.Client(address, set_as_default=False))
        except (OSError, ValueError, RuntimeError):
            raise InputError(f"no Dask scheduler answers at {address}. Check the address.") from None
        progress.report("Starting workers", 1, 1)
        yield Workers(client)


@contextmanager
def _local_cluster(count: int) -> Iterator[Any]:
    import dask
    import distributed

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    threads = dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"], max(1, cores // count))
    # Dask always listens for HTTP. With no routes, it shows the machine's other users nothing.
    unserved = {f"distributed.{node}.http.routes": list[str]() for node in ("scheduler", "worker")}
    with (
        dask.config.set({"distributed.nanny.pre-spawn-environ": threads, **unserved}),
        # Whoever can reach a scheduler can run code on it, so even on loopback it asks for a certificate.
        distributed.LocalCluster(
            n_workers=count,
            threads_per_worker=1,
            host="127.0.0.1",
            security=True,
            memory_limit=None,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
            silence_logs=logging.ERROR,
        ) as cluster,
    ):
        yield cluster
