"""An exported network, which onnxruntime runs."""

import os

import numpy as np
from joblib import cpu_count

from fenlei.text.encoding import Arrays, Encoded
from fenlei.training.batching import scoring_batches

BATCH_SIZE, PRECISION = "batch_size", "precision"  # keys of the graph's metadata


def graph_inputs(arrays: Arrays) -> Arrays:
    """A graph has a fixed number of inputs, so a batch's blocks become one."""
    if "blocks" not in arrays:
        return arrays
    width = max(block.shape[1] for block in arrays["blocks"])
    blocks = [np.pad(block, ((0, 0), (0, width - block.shape[1]))) for block in arrays["blocks"]]
    return arrays | {"blocks": np.concatenate(blocks)}


class Graph:
    def __init__(self, onnx: bytes) -> None:
        import onnxruntime  # a classifier in torch needs none

        options = onnxruntime.SessionOptions()
        # Its own count ignores a container's limit.
        options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS") or cpu_count(True))
        options.log_severity_level = 4  # failures are raised too
        self.onnx = onnx
        # The fused layer norm is several times slower than the two operators that it replaces.
        self._session = onnxruntime.InferenceSession(
            onnx, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )
        self._inputs = [each.name for each in self._session.get_inputs()]
        metadata = self._session.get_modelmeta().custom_metadata_map
        self._batch_size, self.precision = int(metadata[BATCH_SIZE]), metadata[PRECISION]

    def logits_of(self, data: Encoded) -> np.ndarray:
        rows, logits = [], []
        for units in scoring_batches(data, self._batch_size):
            arrays, scored = data.batch(units)
            arrays = graph_inputs(arrays)
            rows.append(scored)
            logits += self._session.run(None, {name: arrays[name] for name in self._inputs})
        return np.concatenate(logits)[np.argsort(np.concatenate(rows))]
