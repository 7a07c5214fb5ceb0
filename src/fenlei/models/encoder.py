"""What the networks on a pretrained BERT share."""

from typing import Any

from torch import Tensor, nn
from transformers import BertConfig, BertForMaskedLM, BertModel

from fenlei.config.settings import Settings
from fenlei.errors import FenleiError
from fenlei.text.pretrained import opening
from fenlei.text.tokens import TokenFeaturizer
from fenlei.training.objective import Network, ParameterGroup, TrainingData


class BertNetwork(Network):
    def __init__(self, settings: Settings, featurizer: TokenFeaturizer) -> None:
        super().__init__()
        self.settings = settings
        self.featurizer = featurizer
        config = BertConfig.from_dict(featurizer.architecture, attn_implementation="sdpa")
        self.bert = BertModel(config, add_pooling_layer=False)

    def initialise(self, data: TrainingData, seed: int) -> None:
        self.bert.load_state_dict(self.pretrained().bert.state_dict())

    def pretrained(self) -> BertForMaskedLM:
        encoder = self.settings.encoder
        with opening(encoder.name):
            loaded: Any = BertForMaskedLM.from_pretrained(
                encoder.name, num_hidden_layers=encoder.layers, output_loading_info=True
            )
        model, report = loaded
        # A missing masked-language head only leaves the GAN's generators to start at random.
        if missing := sorted(key for key in report["missing_keys"] if key.startswith("bert.")):
            raise FenleiError(f"encoder.name: {encoder.name} lacks weights, such as {missing[0]}")
        return model

    def own_rates(self) -> tuple[list[nn.Parameter], list[ParameterGroup]]:
        encoder = self.settings.encoder
        thawing = list(self.bert.encoder.layer[encoder.frozen_layers :].parameters())
        if encoder.train_embeddings:
            thawing += self.bert.embeddings.parameters()
        return list(self.bert.parameters()), [
            ParameterGroup(thawing, encoder.learning_rate, start=encoder.thaw_at)
        ]

    def layers(self, mask: Tensor, **inputs: Tensor) -> tuple[Tensor, ...]:
        """Every layer's states, each (texts, tokens, size)."""
        output = self.bert(
            **inputs,
            # Given a flat mask, transformers reads it on the host to see whether it can be left out.
            attention_mask=mask[:, None, None, :],
            output_hidden_states=True,
            use_cache=False,
        )
        return output.hidden_states[1:]
