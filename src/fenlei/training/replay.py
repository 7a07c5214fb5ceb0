"""CUDA graphs. A GPU spends a small batch's step on launching kernels, which a graph does all at once."""

from collections import Counter
from collections.abc import Callable, Hashable

import torch
from torch import Tensor

from fenlei.training.devices import Batch

# The first run sets up kernels and gradients. The second spares a rare shape the cost of a capture.
PLAIN_RUNS = 2
_MOST_GRAPHS = 256

Pass = Callable[[Batch, Tensor, float], Tensor]


class Replays:
    """Runs a forward and backward pass, as one graph for each shape of batch that keeps coming.

    A graph adds to the gradients that it saw at its capture, so those must be zeroed in place.
    """

    def __init__(self, run: Pass, device: torch.device) -> None:
        self._run = run
        self._device = device
        self._stream = torch.cuda.Stream(device)
        self._pool = torch.cuda.graph_pool_handle()
        self._runs: Counter[Hashable] = Counter()
        self._graphs: dict[Hashable, tuple[torch.cuda.CUDAGraph, Batch, Tensor, Tensor]] = {}

    def __call__(self, batch: Batch, targets: Tensor, weight: float) -> Tensor:
        """The loss, which holds until the next call."""
        shape = (weight, targets.shape, *(each.shape for each in batch.values()))
        self._runs[shape] += 1
        if self._runs[shape] == PLAIN_RUNS + 1 and self._has_room():
            graph = torch.cuda.CUDAGraph()
            capture = torch.cuda.graph(graph, self._pool, self._stream, capture_error_mode="thread_local")
            with torch.cuda.device(self._device), capture:
                self._graphs[shape] = (graph, batch, targets, self._run(batch, targets, weight))
        if shape not in self._graphs:
            return self._run(batch, targets, weight)
        graph, own_batch, own_targets, loss = self._graphs[shape]
        for name, tensor in batch.items():
            own_batch[name].copy_(tensor)
        own_targets.copy_(targets)
        graph.replay()
        return loss

    def _has_room(self) -> bool:
        """Graphs keep memory apart from the plain steps', so all that is held now must fit once more."""
        free, _ = torch.cuda.mem_get_info(self._device)
        return len(self._graphs) < _MOST_GRAPHS and free > torch.cuda.max_memory_reserved(self._device)
