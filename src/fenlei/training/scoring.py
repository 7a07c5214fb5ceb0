"""Running a network over encoded texts."""

import numpy as np
import torch
from torch import Tensor

from fenlei.text.encoding import Encoded
from fenlei.training import team
from fenlei.training.batching import scoring_batches
from fenlei.training.devices import to_batch
from fenlei.training.objective import Network


def score(network: Network, data: Encoded, multi_label: bool) -> np.ndarray:
    """Probabilities, wanted rows × labels."""
    return probabilities(logits_of(network, data), multi_label)


@torch.inference_mode()
def logits_of(network: Network, data: Encoded) -> Tensor:
    network.eval()
    device = network.device
    rows, logits = [], []
    for units in scoring_batches(data, network.scoring_batch_size)[team.rank() :: team.size()]:
        arrays, scored = data.batch(units)
        rows.append(scored)
        logits.append(network(to_batch(arrays, device)))
    rows, logits = team.gather(rows), team.gather([torch.cat(logits).float().cpu()] if logits else [])
    return torch.cat(logits)[np.argsort(np.concatenate(rows))]


def probabilities(logits: Tensor, multi_label: bool) -> np.ndarray:
    return (logits.sigmoid() if multi_label else logits.softmax(dim=-1)).numpy()
