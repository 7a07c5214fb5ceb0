"""What the networks on a pretrained BERT share."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, BertConfig, BertForMaskedLM, BertModel

from fenlei.config.settings import Settings
from fenlei.errors import FenleiError
from fenlei.models.dense import Dense
from fenlei.models.dropout import Dropout
from fenlei.models.layers import narrowed
from fenlei.text.pretrained import ENCODER_KEY, opening
from fenlei.text.tokens import TokenFeaturizer
from fenlei.training.objective import Network, ParameterGroup, TrainingData


def _attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor,
    dropout: float,
    scaling: float,
    **_: Any,
) -> tuple[Tensor, None]:
    """Each of the three is (texts, heads, tokens, size)."""
    if dropout and query.is_cpu:  # torch has no kernel for this, and would work in fp32
        scores = torch.where(mask, query @ key.mT * scaling, -torch.inf)
        attended = module.dropout(scores.softmax(dim=-1)) @ value
    else:
        attended = nn.functional.scaled_dot_product_attention(query, key, value, mask, dropout, scale=scaling)
    return attended.transpose(1, 2), None


AttentionInterface.register("fenlei", _attend)


def pretrained_bert(name: str, layers: int, key: str = ENCODER_KEY) -> BertForMaskedLM:
    with opening(name, key):
        loaded: Any = BertForMaskedLM.from_pretrained(
            name, num_hidden_layers=layers, output_loading_info=True
        )
    model, report = loaded
    # A missing masked-language head only leaves the GAN's generators to start at random.
    if missing := sorted(each for each in report["missing_keys"] if each.startswith("bert.")):
        raise FenleiError(f"{key}: {name} lacks weights, such as {missing[0]}")
    return model


class Layers(nn.Module):
    """In place of transformers' own, which reads the mask on the host, and gathers states with hooks."""

    def __init__(self, layer: nn.ModuleList) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        outputs = []
        for layer in self.layer:
            outputs.append(states := layer(states, mask))
        return tuple(outputs)


class BertNetwork(Network):
    def __init__(self, settings: Settings, featurizer: TokenFeaturizer) -> None:
        super().__init__()
        self.settings = settings
        self.featurizer = featurizer
        # A private key would outrank the attention named here, and could name code to fetch.
        public = {key: value for key, value in featurizer.architecture.items() if not key.startswith("_")}
        config = BertConfig.from_dict(public, attn_implementation="fenlei")
        self.bert = BertModel(config, add_pooling_layer=False)
        self.bert.encoder = Layers(self.bert.encoder.layer)  # type: ignore[assignment]
        for module in list(self.bert.modules()):
            for name, part in list(module.named_children()):
                if isinstance(part, nn.Dropout):
                    setattr(module, name, Dropout(part.p))
                elif isinstance(part, nn.Linear):
                    setattr(module, name, Dense.sharing(part))

    def initialise(self, data: TrainingData, seed: int) -> None:
        self.bert.load_state_dict(self.pretrained().bert.state_dict())

    def pretrained(self) -> BertForMaskedLM:
        return pretrained_bert(self.settings.encoder.name, self.settings.encoder.layers)

    def own_rates(self) -> tuple[list[nn.Parameter], list[ParameterGroup]]:
        encoder = self.settings.encoder
        thawing = list(self.bert.encoder.layer[encoder.frozen_count :].parameters())
        if encoder.train_embeddings:
            thawing += self.bert.embeddings.parameters()
        return list(self.bert.parameters()), [
            ParameterGroup(thawing, encoder.learning_rate, start=encoder.thaw_at)
        ]

    def layers(self, mask: Tensor, **inputs: Tensor) -> tuple[Tensor, ...]:
        """Every layer's states, each (texts, tokens, size)."""
        # torch 2.11 would keep a graph traced while BERT is frozen, and BERT would never learn.
        compiled = self.settings.compile and self.training and self._is_thawed()
        run = self._compiled if compiled else self.bert.encoder
        return run(narrowed(self.bert.embeddings(**inputs)), mask[:, None, None, :])

    def _is_thawed(self) -> bool:
        return next(self.bert.encoder.layer[-1].parameters()).requires_grad

    @cached_property
    def _compiled(self) -> Callable[[Tensor, Tensor], tuple[Tensor, ...]]:
        # A GPU spends a small batch's step on launching kernels, which a CUDA graph does all at once.
        mode = "reduce-overhead" if self.device.type == "cuda" else None
        return torch.compile(self.bert.encoder.forward, mode=mode)
