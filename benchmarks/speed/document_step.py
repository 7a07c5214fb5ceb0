"""hman on fudan, against HAN in plain PyTorch on padded sentence × word tensors."""

import numpy as np
import pandas as pd
import torch
from harness import Figures, compare
from material import corpus
from steps import Setup, set_up, time_fenlei, time_steps
from torch import Tensor, nn

from fenlei.config.settings import Hman
from fenlei.text.nested import EncodedNested


class PlainAttention(nn.Module):
    def __init__(self, state_size: int, key_size: int) -> None:
        super().__init__()
        self.score = nn.Sequential(
            nn.Linear(state_size, key_size), nn.Tanh(), nn.Linear(key_size, 1, bias=False)
        )

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        weights = self.score(states).squeeze(-1).masked_fill(~mask, -1e4).softmax(dim=-1)
        return (weights[:, None] @ states).squeeze(1)


class PlainHan(nn.Module):
    """With hman's sizes, and without its local attention."""

    def __init__(self, own: Hman, vocabulary_size: int, label_count: int) -> None:
        super().__init__()
        state_size = 2 * own.hidden_size
        self.embedding = nn.Embedding(vocabulary_size, own.embedding_size, padding_idx=0)
        self.word_gru = nn.GRU(own.embedding_size, own.hidden_size, batch_first=True, bidirectional=True)
        self.word_attention = PlainAttention(state_size, own.embedding_size)
        self.sentence_gru = nn.GRU(state_size, own.hidden_size, batch_first=True, bidirectional=True)
        self.sentence_attention = PlainAttention(state_size, state_size)
        self.dropout = nn.Dropout(own.dropout)
        self.head = nn.Linear(state_size, label_count)

    def forward(self, ids: Tensor) -> Tensor:
        words = ids.flatten(0, 1)
        sentences = self.word_attention(self.word_gru(self.embedding(words))[0], words > 0)
        states = self.sentence_gru(self.dropout(sentences.unflatten(0, ids.shape[:2])))[0]
        return self.head(self.dropout(self.sentence_attention(states, ids[..., 0] > 0)))


def articles() -> pd.DataFrame:
    return corpus("fudan", max_rows=3000)


def documents(model: str) -> Setup:
    """At the paper's size, and on every sentence, as the peer is."""
    own = {"word2vec_epochs": 0, "word_encoder": None, "hidden_size": 50, "residual": False}
    own |= {"sampled_share": 1, "sampled_sentences": 0}
    return set_up(articles(), model, {"device": "cpu", "hman": own}, steps=40, warm_up=25)


def plain_han(bf16: bool) -> Figures:
    setup = documents("han")
    own, encoded = setup.settings.hman, setup.data.train
    assert isinstance(encoded, EncodedNested)
    network = PlainHan(own, int(encoded.ids.values.max()) + 1, len(setup.data.labels))
    optimiser = torch.optim.AdamW(network.parameters(), own.learning_rate, fused=True)

    def padded(units: np.ndarray) -> tuple[Tensor, Tensor]:
        members, present = encoded.members.padded(units)
        ids = encoded.ids.padded(members.ravel())[0].reshape(*members.shape, -1) * present[..., None]
        return torch.from_numpy(ids), torch.from_numpy(setup.data.train_targets.indices[units]).long()

    def step(batch: tuple[Tensor, Tensor]) -> None:
        with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
            loss = nn.functional.cross_entropy(network(batch[0]), batch[1])
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), own.clip_norm)
        optimiser.step()
        optimiser.zero_grad()

    return time_steps(setup, [padded(units) for units in setup.batches], step)


if __name__ == "__main__":
    compare(
        "document_step",
        {
            "hman": lambda: time_fenlei(documents("hman")),
            "plain HAN": lambda: plain_han(bf16=False),
            "plain HAN, bf16": lambda: plain_han(bf16=True),
        },
        prepare=articles,
    )
