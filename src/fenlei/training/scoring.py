"""Running a network over encoded texts."""

import numpy as np
import torch

from fenlei.text.encoding import Encoded
from fenlei.training.batching import scoring_batches
from fenlei.training.devices import to_batch
from fenlei.training.objective import Network


@torch.inference_mode()
def score(network: Network, data: Encoded, multi_label: bool) -> np.ndarray:
    """Probabilities, wanted rows × labels. In fp32, where batch-mates make no visible difference."""
    network.eval()
    device = network.head.weight.device
    rows, logits = [], []
    for units in scoring_batches(data, network.hyperparameters.batch_size):
        arrays, scored = data.batch(units)
        rows.append(scored)
        logits.append(network(to_batch(arrays, device)))
    joined = torch.cat(logits)
    scores = joined.sigmoid() if multi_label else joined.softmax(dim=-1)
    return scores.cpu().numpy()[np.argsort(np.concatenate(rows))]
