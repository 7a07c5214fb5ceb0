"""From a network in torch to ONNX."""

import copy
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from fenlei.classifier.classifier import Classifier
from fenlei.classifier.graph import BATCH_SIZE, PRECISION, graph_inputs
from fenlei.corpus.table import is_labelled
from fenlei.deploy.operators import PinyinLookup, Recurrent
from fenlei.deploy.quick_bert import QuickLayers
from fenlei.errors import FenleiError
from fenlei.models.encoder import BertNetwork, Layers
from fenlei.models.pinyin_embedding import PinyinEmbedding
from fenlei.training.objective import Network

# The others search in Python, or by a loop whose length follows from the text.
EXPORTABLE = (
    *("pinyin_gan", "bert", "bert_context", "gudn", "hman", "han", "hcnngru"),
    *("textcnn", "textrnn", "xml_cnn", "svm", "bernoulli_nb", "multinomial_nb"),
)
_BERT_BATCH_SIZE = 16  # more would no longer fit the processor's cache
# Every size differs from 1 and from the others, or the exporter would take it for fixed.
_EXAMPLE = [
    [
        "今天天气很好。我们去公园散步。然后回家。",
        "好的",
        "请问几点出发？大家一起坐地铁去看比赛吧。明天见。谢谢。再见。",
    ],
    ["我想订一张票。", "可以"],
]


class _WithNamedInputs(nn.Module):
    def __init__(self, network: Network, names: list[str]) -> None:
        super().__init__()
        self.network = network
        self.names = names

    def forward(self, inputs: list[Tensor]) -> Tensor:
        named = zip(self.names, inputs, strict=True)
        return self.network({name: [value] if name == "blocks" else value for name, value in named})


@torch.no_grad()
def to_onnx(classifier: Classifier[Network], precision: str) -> bytes:
    """For any batch size and length. `precision` is fp32, or int8 for BERT's layers."""
    table = classifier.cleaned(classifier.table_of(_EXAMPLE))
    encoded = classifier.featurizer.encode(table, is_labelled(table))
    example = graph_inputs(encoded.batch(np.arange(len(encoded.sizes)))[0])
    inputs = [torch.from_numpy(array) for array in example.values()]
    any_size = [dict.fromkeys(range(each.ndim), torch.export.Dim.AUTO) for each in inputs]
    with _exporting():
        program = torch.onnx.export(
            _WithNamedInputs(_with_stand_ins(classifier.network, precision), list(example)).eval(),
            (inputs,),
            input_names=list(example),
            output_names=["logits"],
            dynamic_shapes=(any_size,),
            opset_version=20,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    for node in model.graph.node:
        del node.metadata_props[:]  # stack traces, which name the user's folders
    network = classifier.network
    batch_size = _BERT_BATCH_SIZE if isinstance(network, BertNetwork) else network.scoring_batch_size
    onnx.helper.set_model_props(model, {BATCH_SIZE: str(batch_size), PRECISION: precision})
    return model.SerializeToString()


def _with_stand_ins(original: Network, precision: str) -> Network:
    stand_ins: dict[type, Any] = {
        nn.GRU: Recurrent,
        nn.LSTM: Recurrent,
        PinyinEmbedding: PinyinLookup,
        Layers: partial(QuickLayers, int8=precision == "int8"),
    }
    network = copy.deepcopy(original).cpu().eval()
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if type(child) in stand_ins:
                setattr(parent, name, stand_ins[type(child)](child))
    return network


@contextmanager
def _exporting() -> Iterator[None]:
    """The exporter's remarks are about torch's own insides. The result is checked instead."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).splitlines()[0][:200]
        raise FenleiError(f"torch {torch.__version__} could not export this network: {cause}") from error
    finally:
        logging.disable(logging.NOTSET)
