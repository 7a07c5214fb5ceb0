"""BERT with pinyin embeddings: the GAN's discriminator, and all of it that prediction needs."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from fenlei.config.settings import PinyinGan, Settings
from fenlei.models.encoder import BertNetwork
from fenlei.models.layers import masked_mean
from fenlei.models.pinyin_embedding import Fusion, PinyinEmbedding
from fenlei.text.tokens import TokenFeaturizer
from fenlei.training.devices import Batch
from fenlei.training.objective import Objective, ParameterGroup, TrainingData


class PinyinBert(BertNetwork):
    def __init__(
        self, settings: Settings, own: PinyinGan, featurizer: TokenFeaturizer, label_count: int
    ) -> None:
        super().__init__(settings, featurizer)
        self.hyperparameters = own
        config = self.bert.config
        self.dropout = nn.Dropout(own.dropout)
        self.head = nn.Linear(config.hidden_size, label_count)
        # Last, so that the layers above start the same with and without pinyin.
        self.pinyin = PinyinEmbedding(own.pinyin_size, own.pinyin_width) if own.use_pinyin else None
        self.fusion = Fusion(config.hidden_size, own.pinyin_size) if own.use_pinyin else nn.Identity()

    def objective(self, data: TrainingData) -> Objective:
        from fenlei.models.adversarial import AdversarialObjective

        return AdversarialObjective(self, data)

    def own_rates(self) -> tuple[list[nn.Parameter], list[ParameterGroup]]:
        pretrained, groups = super().own_rates()
        # The fusion feeds every layer, so it cannot move as fast as the new layers on top.
        fusion = list(self.fusion.parameters())
        rate = self.settings.pinyin_gan.fusion_learning_rate
        return pretrained + fusion, [ParameterGroup(fusion, rate), *groups]

    def forward(self, batch: Batch) -> Tensor:
        inputs = self.look_up(batch["ids"], batch["syllables"], self.sounds(batch["spellings"]))
        return self.head(self.pool(self.encode(inputs, batch["mask"]), batch["mask"]))

    def sounds(self, spellings: Tensor) -> Tensor:
        """A vector for each distinct syllable. Without pinyin they have no width."""
        return (
            self.pinyin(spellings)
            if self.pinyin
            else torch.zeros(spellings.shape[0], 0, device=spellings.device)
        )

    def look_up(self, ids: Tensor, syllables: Tensor, sounds: Tensor) -> Tensor:
        """Each token's embedding beside its syllable's, as (..., token size + pinyin size)."""
        tokens = self.bert.embeddings.word_embeddings(ids)
        return torch.cat([tokens, functional.embedding(syllables, sounds)], dim=-1) if self.pinyin else tokens

    def encode(self, inputs: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        """Every layer's states, each (texts, tokens, size). BERT adds positions after the fusion."""
        return self.layers(mask, inputs_embeds=self.fusion(inputs))

    def pool(self, layers: tuple[Tensor, ...], mask: Tensor) -> Tensor:
        last = layers[-self.settings.pinyin_gan.pooled_layers :]
        return self.dropout(torch.stack([masked_mean(states, mask) for states in last]).mean(dim=0))
