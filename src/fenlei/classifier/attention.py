"""Which sentences and words a hierarchical model attends to."""

import numpy as np
import pandas as pd
import torch

from fenlei.classifier.classifier import Classifier
from fenlei.evaluation.scores import AttendedSentence
from fenlei.models.hman import Hman
from fenlei.text.documents import DocumentFeaturizer
from fenlei.training.devices import to_batch


@torch.inference_mode()
def attention_maps(classifier: Classifier, table: pd.DataFrame) -> dict[str, list[AttendedSentence]]:
    """The sentences of each row of a cleaned table, by its id. Empty for a model without such attention."""
    network, featurizer = classifier.network.eval(), classifier.featurizer
    if not isinstance(network, Hman) or not isinstance(featurizer, DocumentFeaturizer):
        return {}
    arrays, _ = featurizer.encode(table, np.ones(len(table), dtype=bool)).batch(np.arange(len(table)))
    sentence_weights, word_weights = network.attention(to_batch(arrays, network.device))
    return {
        name: [
            AttendedSentence(weight, words, word_weights[place][: len(words)].tolist())
            for words, weight, place in zip(document, weights.tolist(), places, strict=False)
        ]
        for name, document, weights, places in zip(
            table["id"], featurizer.read(table), sentence_weights, arrays["layout"], strict=True
        )
    }
