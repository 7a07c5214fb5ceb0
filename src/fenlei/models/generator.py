"""A generator: it predicts masked characters from one BERT layer, and scores the fake that results."""

import torch
from torch import Tensor, nn
from transformers import BertConfig
from transformers.models.bert.modeling_bert import BertLMPredictionHead, BertPredictionHeadTransform

from fenlei.models.layers import masked_mean


class Generator(nn.Module):
    """Two feed-forward layers. The second is tied to BERT's embeddings of the characters it may write."""

    def __init__(self, config: BertConfig, character_count: int, dropout: float) -> None:
        super().__init__()
        self.transform = BertPredictionHeadTransform(config)
        self.dropout = nn.Dropout(dropout)
        self.bias = nn.Parameter(torch.zeros(character_count))
        self.scorer = nn.Linear(2 * config.hidden_size, 1)

    def start_from(self, head: BertLMPredictionHead, character_ids: Tensor) -> None:
        self.transform.load_state_dict(head.transform.state_dict())
        with torch.no_grad():
            self.bias.copy_(head.bias[character_ids.cpu()])

    def forward(self, states: Tensor, characters: Tensor) -> tuple[Tensor, Tensor]:
        """From states (texts, slots, size) and embeddings (characters, size): features, and logits."""
        features = self.dropout(self.transform(states))
        return features, (features @ characters.T).float() + self.bias

    def realness(self, features: Tensor, written: Tensor, original: Tensor, masked: Tensor) -> Tensor:
        """A logit for each fake, from how its characters fit their context and how far they stray."""
        evidence = torch.cat([features.detach() * written, (written - original).abs()], dim=-1)
        return self.scorer(masked_mean(evidence, masked)).squeeze(-1).float()
