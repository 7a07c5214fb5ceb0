"""HMAN: hierarchical mixed attention over words and sentences (Sun, Tang, Zhao and Zhang)."""

import torch
from torch import Tensor, nn

from fenlei.config.settings import Hman as Hyperparameters
from fenlei.config.settings import Settings
from fenlei.errors import FenleiError
from fenlei.models.dropout import Dropout
from fenlei.models.layers import (
    Attention,
    Bidirectional,
    encode_nested,
    masked_max,
    masked_softmax,
    weighted_sum,
)
from fenlei.models.word2vec import Word2VecEmbedding
from fenlei.models.word_vectors import word_vectors
from fenlei.text.documents import DocumentFeaturizer
from fenlei.text.nested import PADDING_ID, UNKNOWN_ID
from fenlei.training.devices import Batch, choose_precision
from fenlei.training.objective import Network, ParameterGroup, TrainingData


class Hman(Network):
    hyperparameters: Hyperparameters

    def __init__(
        self, settings: Settings, own: Hyperparameters, featurizer: DocumentFeaturizer, label_count: int
    ) -> None:
        super().__init__()
        self.hyperparameters = own
        self.local_weight = own.local_weight
        self._vocabulary, self._precision = featurizer.vocabulary, settings.precision
        state_size = 2 * own.hidden_size
        self.embedding = Word2VecEmbedding(len(featurizer.vocabulary), own)
        self.word_gru = Bidirectional(nn.GRU, own.embedding_size, own.hidden_size)
        self.word_attention = Attention(state_size, own.embedding_size)
        self.sentence_gru = Bidirectional(nn.GRU, state_size, own.hidden_size)
        self.sentence_attention = Attention(state_size, state_size)
        self.dropout = Dropout(own.dropout)
        self.head = nn.Linear(state_size, label_count)

    def initialise(self, data: TrainingData, seed: int) -> None:
        if not (encoder := self.hyperparameters.word_encoder):
            self.embedding.pretrain(data, seed)
        elif words := self._vocabulary[UNKNOWN_ID + 1 :]:
            precision = choose_precision(self._precision, self.device)
            try:
                vectors = word_vectors(encoder, words, self.embedding.embedding_dim, self.device, precision)
            except FenleiError as error:
                raise FenleiError(
                    f"{error}\n`fenlei train` takes this BERT from encoder.name. "
                    "To train without one, set hman.word_encoder to null"
                ) from None
            self.embedding.start_from(list(range(UNKNOWN_ID + 1, len(self._vocabulary))), vectors)

    def own_rates(self) -> tuple[list[nn.Parameter], list[ParameterGroup]]:
        # At the full rate, rare words soon learn the labels of the few documents that have them.
        rate = self.hyperparameters.embedding_rate_share * self.hyperparameters.learning_rate
        vectors = list(self.embedding.parameters())
        return vectors, [ParameterGroup(vectors, rate)]

    def forward(self, batch: Batch) -> Tensor:
        return self.head(
            self.dropout(self.sentence_attention(self._sentence_states(batch), batch["present"]))
        )

    def attention(self, batch: Batch) -> tuple[Tensor, list[Tensor]]:
        """The sentences' weights (documents, sentences), and their words', which `layout` finds."""
        sentences = self.sentence_attention.weights(self._sentence_states(batch), batch["present"])
        blocks = (self._attend(self.embedding(block), block != PADDING_ID)[0] for block in batch["blocks"])
        return sentences, [row for block in blocks for row in block]

    def _sentence_states(self, batch: Batch) -> Tensor:
        """(documents, sentences, state)"""
        sentences = self.dropout(encode_nested(batch, self.embedding, self._encode_sentences))
        states = self.sentence_gru(sentences, batch["present"])
        return states + sentences if self.hyperparameters.residual else states

    def _encode_sentences(self, words: Tensor, mask: Tensor) -> Tensor:
        return weighted_sum(*self._attend(words, mask))

    def _attend(self, words: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        states = self.word_gru(words, mask)  # (sentences, words, state)
        keys = self.word_attention.keys(states)  # (sentences, words, embedding)
        common = self.word_attention.target
        if not self.local_weight:
            return masked_softmax(keys @ common, mask), states
        targets = torch.stack([masked_max(words, mask), common.expand(words.shape[0], -1)], dim=1)
        local, shared = masked_softmax((keys @ targets.mT).mT, mask[:, None]).unbind(dim=1)
        return self.local_weight * local + (1 - self.local_weight) * shared, states


class Han(Hman):
    """HAN (Yang et al. 2016) is HMAN without the local attention."""

    def __init__(
        self, settings: Settings, own: Hyperparameters, featurizer: DocumentFeaturizer, label_count: int
    ) -> None:
        super().__init__(settings, own.model_copy(update={"local_weight": 0.0}), featurizer, label_count)
