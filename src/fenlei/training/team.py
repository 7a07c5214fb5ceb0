"""The processes that train one model together. A process on its own is a team of one.

Each takes a share of every batch, and their gradients are summed, so the result is that of one process.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import torch
from torch import Tensor, distributed, nn

# The others wait while the leader reads a large file or pretrains word2vec.
_PATIENCE = timedelta(days=1)
_BUCKET_VALUES = 8_000_000
_on_a_job = False


def connect(**place: Any) -> None:
    """Join the team that `place` describes, or else the one that a launcher's variables do."""
    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)) % torch.cuda.device_count())
    backend = (
        "cpu:gloo,cuda:nccl" if torch.cuda.is_available() and distributed.is_nccl_available() else "gloo"
    )
    distributed.init_process_group(backend, timeout=_PATIENCE, **place)


def is_connected() -> bool:
    return distributed.is_available() and distributed.is_initialized()


@contextmanager
def on_a_job() -> Iterator[None]:
    """Outside this the leader works alone, while the others wait for a job."""
    global _on_a_job
    _on_a_job = is_connected()
    try:
        yield
    finally:
        _on_a_job = False


def size() -> int:
    return distributed.get_world_size() if _on_a_job else 1


def rank() -> int:
    return distributed.get_rank() if _on_a_job else 0


def is_leader() -> bool:
    return rank() == 0


def from_leader[T](value: T) -> T:
    """The leader's value, whatever the others pass."""
    box = [value]
    if size() > 1:
        distributed.broadcast_object_list(box, device=torch.device("cpu"))
    return box[0]


def gather[T](items: list[T]) -> list[T]:
    """Every process's items."""
    if size() == 1:
        return items
    shares: list[Any] = [None] * size()
    distributed.all_gather_object(shares, items)
    return [item for share in shares for item in share]


def sum_gradients(parameters: Iterable[nn.Parameter], loss: Tensor) -> None:
    """In place, with the loss. torch's own wrapper fixes who learns at the start, and BERT thaws later."""
    if size() == 1:
        return
    buckets, filled = [[loss]], 0
    for gradient in (each.grad for each in parameters if each.grad is not None):
        if filled > _BUCKET_VALUES:
            buckets.append([])
            filled = 0
        buckets[-1].append(gradient)
        filled += gradient.numel()
    for bucket in buckets:
        flat = torch.cat([each.flatten() for each in bucket])
        distributed.all_reduce(flat)
        for each, total in zip(bucket, flat.split([each.numel() for each in bucket]), strict=True):
            each.copy_(total.view_as(each))
