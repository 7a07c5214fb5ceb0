"""H-CNN-GRU: a CNN over each turn's characters, and a one-way GRU over the turns."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from fenlei.config.settings import Hcnngru as Hyperparameters
from fenlei.config.settings import Settings
from fenlei.models.dropout import Dropout
from fenlei.models.layers import (
    Attention,
    Convolutions,
    encode_nested,
    masked_max,
    masked_softmax,
    run_recurrent,
)
from fenlei.models.word2vec import Word2VecEmbedding
from fenlei.text.dialogues import DialogueFeaturizer
from fenlei.training.devices import Batch
from fenlei.training.objective import Network, TrainingData


class ConvolutionalTurnEncoder(nn.Module):
    def __init__(self, own: Hyperparameters) -> None:
        super().__init__()
        self.convolutions = Convolutions(own.embedding_size, own.filters, own.filter_widths)
        self.size = self.convolutions.size

    def forward(self, characters: Tensor, mask: Tensor) -> Tensor:
        return masked_max(self.convolutions(characters * mask[..., None]), mask).relu()


class RecurrentTurnEncoder(nn.Module):
    def __init__(self, own: Hyperparameters) -> None:
        super().__init__()
        self.size = own.hidden_size
        kind = nn.LSTM if own.turn_encoder == "lstm" else nn.GRU
        self.recurrent = kind(own.embedding_size, own.hidden_size, batch_first=True)
        self.attention = Attention(own.hidden_size, own.attention_size)

    def forward(self, characters: Tensor, mask: Tensor) -> Tensor:
        return self.attention(run_recurrent(self.recurrent, characters), mask)


class Hcnngru(Network):
    def __init__(
        self, settings: Settings, own: Hyperparameters, featurizer: DialogueFeaturizer, label_count: int
    ) -> None:
        super().__init__()
        self.hyperparameters = own
        self.embedding = Word2VecEmbedding(len(featurizer.vocabulary), own)
        self.turn_encoder = (ConvolutionalTurnEncoder if own.turn_encoder == "cnn" else RecurrentTurnEncoder)(
            own
        )
        speaker_size = own.speaker_size if featurizer.speakers else 0
        # Row 0, for a speaker that training never saw, stays zero.
        self.speakers = nn.Embedding(len(featurizer.speakers) + 1, speaker_size, 0) if speaker_size else None
        self.session_gru = nn.GRU(self.turn_encoder.size + speaker_size, own.hidden_size, batch_first=True)
        self.attention = (
            Attention(own.hidden_size, own.attention_size) if own.readout == "attention" else None
        )
        self.dropout = Dropout(own.dropout)
        self.head = nn.Linear(own.hidden_size, label_count)

    def initialise(self, data: TrainingData, seed: int) -> None:
        self.embedding.pretrain(data, seed)

    def forward(self, batch: Batch) -> Tensor:
        turns = encode_nested(batch, self.embedding, self._encode_turns)  # (sessions, turns, size)
        if self.speakers:
            turns = torch.cat([turns, self.speakers(batch["speakers"])], dim=-1)
        states = run_recurrent(self.session_gru, turns)
        if self.attention:
            scores = self.attention.keys(states) @ self.attention.target  # (sessions, turns)
            so_far = torch.ones(
                scores.shape[1], scores.shape[1], dtype=torch.bool, device=scores.device
            ).tril()
            states = masked_softmax(scores[:, None], so_far) @ states
        return self.head(self.dropout(functional.embedding(batch["scored"], states.flatten(0, 1))))

    def _encode_turns(self, characters: Tensor, mask: Tensor) -> Tensor:
        return self.turn_encoder(self.dropout(characters), mask)
