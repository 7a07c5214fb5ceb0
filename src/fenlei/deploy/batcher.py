"""The server's queue. Requests that arrive while the model works make its next batch."""

import asyncio
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

# A larger batch is no quicker, and its first request waits for its last.
_BATCH_WEIGHT = 256

Work = Callable[[Any, list[Any]], Sequence[Any]]  # from a kind and its items to a result for each


class QueueFull(Exception):
    pass


class _Job(NamedTuple):
    kind: Hashable
    items: list[Any]
    weight: int
    done: asyncio.Future[Sequence[Any]]


class Batcher:
    """It never waits to fill a batch, so a lone request is answered at once."""

    def __init__(self, work: Work, most_weight: int) -> None:
        self._work = work
        self._most_weight = most_weight
        self._waiting: deque[_Job] = deque()
        self._weight = 0
        self._worker: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1)  # the model takes every core itself

    async def submit(self, kind: Hashable, items: list[Any], weight: int) -> Sequence[Any]:
        """Only items of one kind share a batch."""
        if self._waiting and self._weight + weight > self._most_weight:
            raise QueueFull
        job = _Job(kind, items, weight, asyncio.get_running_loop().create_future())
        self._waiting.append(job)
        self._weight += weight
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work_off())
        return await job.done

    async def _work_off(self) -> None:
        while self._waiting:
            await self._run(self._next_batch())

    def _next_batch(self) -> list[_Job]:
        kind, weight = self._waiting[0].kind, 0
        batch, left = [], deque[_Job]()
        for job in self._waiting:
            if job.kind == kind and weight < _BATCH_WEIGHT:
                batch.append(job)
                weight += job.weight
            else:
                left.append(job)
        self._waiting, self._weight = left, self._weight - weight
        return batch

    async def _run(self, batch: list[_Job]) -> None:
        items = [item for job in batch for item in job.items]
        try:
            results = iter(await asyncio.wrap_future(self._thread.submit(self._work, batch[0].kind, items)))
        except Exception as error:
            if len(batch) > 1:  # one request's failure is not its neighbours'
                for job in batch:
                    await self._run([job])
            elif not batch[0].done.cancelled():
                batch[0].done.set_exception(error)
            return
        for job in batch:
            own = [next(results) for _ in job.items]
            if not job.done.cancelled():
                job.done.set_result(own)
