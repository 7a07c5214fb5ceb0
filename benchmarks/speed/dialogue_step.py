"""hcnngru on crosswoz, against the paper's way: 60 characters a turn, and each context encoded anew."""

import numpy as np
import torch
from harness import Figures, compare
from material import corpus
from steps import Setup, set_up, time_fenlei, time_steps
from torch import Tensor, nn

from fenlei.config.settings import Hcnngru
from fenlei.text.dialogues import EncodedDialogues

_LENGTH = 60


class PlainHcnngru(nn.Module):
    def __init__(self, own: Hcnngru, vocabulary_size: int, label_count: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size, own.embedding_size, padding_idx=0)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(own.embedding_size, own.filters, width) for width in own.filter_widths
        )
        self.gru = nn.GRU(own.filters * len(own.filter_widths), own.hidden_size)
        self.dropout = nn.Dropout(own.dropout)
        self.head = nn.Linear(own.hidden_size, label_count)

    def forward(self, turns: Tensor, context_lengths: list[int]) -> Tensor:
        """Only real turns are encoded: the contexts are not padded to one length."""
        characters = self.dropout(self.embedding(turns)).transpose(1, 2)
        vectors = torch.cat([each(characters).max(dim=2).values for each in self.convolutions], dim=1).relu()
        contexts = nn.utils.rnn.pack_sequence(list(vectors.split(context_lengths)), enforce_sorted=False)
        return self.head(self.dropout(self.gru(contexts)[1][0]))


def dialogues() -> Setup:
    own = {"word2vec_epochs": 0, "max_length": _LENGTH}
    return set_up(corpus("crosswoz"), "hcnngru", {"device": "cpu", "hcnngru": own}, steps=40, warm_up=25)


def papers_way(bf16: bool) -> Figures:
    setup = dialogues()
    own, encoded = setup.settings.hcnngru, setup.data.train
    assert isinstance(encoded, EncodedDialogues)
    network = PlainHcnngru(own, int(encoded.ids.values.max()) + 1, len(setup.data.labels))
    optimiser = torch.optim.AdamW(network.parameters(), own.learning_rate, fused=True)

    def with_contexts(units: np.ndarray) -> tuple[Tensor, list[int], Tensor]:
        arrays, rows = encoded.batch(units)
        members, _ = encoded.members.padded(units)
        places = (divmod(place, members.shape[1]) for place in arrays["scored"])
        contexts = [members[session, : turn + 1] for session, turn in places]
        ids, _ = encoded.ids.padded(np.concatenate(contexts))
        fixed = torch.from_numpy(np.pad(ids, ((0, 0), (0, _LENGTH - ids.shape[1]))))
        return fixed, list(map(len, contexts)), torch.from_numpy(setup.data.train_targets[rows].toarray())

    def step(batch: tuple[Tensor, list[int], Tensor]) -> None:
        with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
            loss = nn.functional.binary_cross_entropy_with_logits(network(*batch[:2]), batch[2])
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), own.clip_norm)
        optimiser.step()
        optimiser.zero_grad()

    return time_steps(setup, [with_contexts(units) for units in setup.batches], step)


if __name__ == "__main__":
    compare(
        "dialogue_step",
        {
            "hcnngru": lambda: time_fenlei(dialogues()),
            "the paper's way": lambda: papers_way(bf16=False),
            "the paper's way, bf16": lambda: papers_way(bf16=True),
        },
        prepare=lambda: corpus("crosswoz"),
    )
