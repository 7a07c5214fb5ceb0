"""SGM (Yang et al. 2018): a decoder writes a text's labels one by one, commonest first, then an end mark."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fenlei.config import baselines
from fenlei.config.settings import Settings
from fenlei.models.flat import FlatNetwork
from fenlei.models.layers import Bidirectional, masked_mean, masked_softmax, weighted_sum
from fenlei.text.encoding import Arrays, Featurizer, Ragged
from fenlei.training.devices import Batch
from fenlei.training.objective import Objective, TrainingData

# Finite, so that sums and gradients stay so.
_IMPOSSIBLE = -1e9


class Memory(NamedTuple):
    """The encoded texts."""

    states: Tensor  # (texts, length, size)
    keys: Tensor
    mask: Tensor


class Decoding(NamedTuple):
    """Where the decoder stands, with a row for each sequence."""

    hidden: Tensor
    cell: Tensor
    context: Tensor
    last: Tensor  # the embedding of the last label
    written: Tensor  # (sequences, labels + 1), with the end mark last


class Sgm(FlatNetwork):
    most_labels: Tensor  # on a training row, and so the longest sequence
    multi_label: Tensor

    def __init__(
        self, settings: Settings, own: baselines.Sgm, featurizer: Featurizer, label_count: int
    ) -> None:
        super().__init__(own, featurizer)
        self.beam = own.beam
        self.end = label_count
        size, state_size = own.embedding_size, 2 * own.encoder_size
        self.encoder = Bidirectional(nn.LSTM, size, own.encoder_size)
        self.bridge = nn.Linear(state_size, own.decoder_size)
        self.label_embedding = nn.Embedding(label_count + 1, size)
        self.gate = nn.Linear(2 * size, size)
        self.decoder = nn.LSTMCell(size + state_size, own.decoder_size)
        self.key = nn.Linear(state_size, own.encoder_size)
        self.query = nn.Linear(own.decoder_size, own.encoder_size, bias=False)
        self.match = nn.Linear(own.encoder_size, 1, bias=False)
        self.output = nn.Linear(own.decoder_size + state_size, own.decoder_size)
        self.head = nn.Linear(own.decoder_size, label_count + 1)
        self.register_buffer("most_labels", torch.tensor(1))
        self.register_buffer("multi_label", torch.tensor(True))

    def initialise(self, data: TrainingData, seed: int) -> None:
        super().initialise(data, seed)
        self.most_labels.fill_(data.most_labels)
        self.multi_label.fill_(data.multi_label)

    def objective(self, data: TrainingData) -> Objective:
        return TeacherForcing(self, data)

    def start(self, batch: Batch) -> tuple[Memory, Decoding]:
        mask = batch["mask"]
        states = self.encoder(self.dropout(self.embed(batch)), mask)
        context = masked_mean(states, mask).float()
        hidden = self.bridge(context).tanh().float()
        last = hidden.new_zeros(len(mask), self.label_embedding.embedding_dim)
        written = mask.new_zeros(len(mask), self.end + 1)
        decoding = Decoding(hidden, torch.zeros_like(hidden), context, last, written)
        return Memory(states, self.key(states), mask), decoding

    def step(self, memory: Memory, decoding: Decoding) -> tuple[Tensor, Decoding]:
        """Log-probabilities of the next symbol. No label comes twice, and only end marks follow one."""
        inputs = torch.cat([decoding.last, decoding.context], dim=-1)
        with torch.autocast(inputs.device.type, enabled=False):
            hidden, cell = self.decoder(inputs.float(), (decoding.hidden, decoding.cell))
        matches = self.match((memory.keys + self.query(hidden)[:, None]).tanh()).squeeze(-1)
        context = weighted_sum(masked_softmax(matches, memory.mask), memory.states).float()
        logits = self.head(self.dropout(self.output(torch.cat([hidden, context], dim=-1)).tanh())).float()
        barred = functional.pad(decoding.written[:, :-1] | decoding.written[:, -1:], (0, 1))
        log_chances = logits.masked_fill(barred, _IMPOSSIBLE).log_softmax(dim=-1)
        return log_chances, decoding._replace(hidden=hidden, cell=cell, context=context)

    def write(self, decoding: Decoding, symbols: Tensor, log_chances: Tensor) -> Decoding:
        """A gate mixes the symbol's embedding with the expected one, to soften a wrong pick."""
        picked, expected = self.label_embedding(symbols), log_chances.exp() @ self.label_embedding.weight
        share = self.gate(torch.cat([picked, expected], dim=-1)).sigmoid()
        written = decoding.written | (symbols[:, None] == torch.arange(self.end + 1, device=symbols.device))
        return decoding._replace(last=(1 - share) * picked + share * expected, written=written)

    def forward(self, batch: Batch) -> Tensor:
        """A label's score is the chance of the beam's sequences that hold it, so thresholds apply."""
        memory, decoding = self.start(batch)
        first = self.step(memory, decoding)[0][:, :-1]
        if not self.multi_label:
            return first
        chances, written = self.search(memory, decoding)
        # What the beam leaves out is spread as the first label is, which also ranks the labels outside it.
        rest = (1 - chances.sum(dim=1, keepdim=True)).clamp_min(0)
        return (weighted_sum(chances, written.float()) + rest * first.exp()).logit(eps=1e-6)

    def search(self, memory: Memory, decoding: Decoding) -> tuple[Tensor, Tensor]:
        """The likeliest sequences: their chances (texts, beam), and their labels (texts, beam, labels)."""
        texts, beam = len(memory.mask), self.beam
        memory = Memory(*(each.repeat_interleave(beam, dim=0) for each in memory))
        decoding = Decoding(*(each.repeat_interleave(beam, dim=0) for each in decoding))
        totals = functional.pad(decoding.hidden.new_zeros(texts, 1), (0, beam - 1), value=_IMPOSSIBLE)
        firsts = beam * torch.arange(texts, device=totals.device)[:, None]
        for _ in range(int(self.most_labels)):
            log_chances, decoding = self.step(memory, decoding)
            totals, best = (totals[..., None] + log_chances.unflatten(0, (texts, beam))).flatten(1).topk(beam)
            parents, symbols = (firsts + best // (self.end + 1)).flatten(), (best % (self.end + 1)).flatten()
            decoding = Decoding(*(each[parents] for each in decoding))
            decoding = self.write(decoding, symbols, log_chances[parents])
            if decoding.written[:, -1].all():
                break
        return totals.exp(), decoding.written[:, :-1].unflatten(0, (texts, beam))


class TeacherForcing(Objective):
    network: Sgm

    def __init__(self, network: Sgm, data: TrainingData) -> None:
        super().__init__(network, data)
        # The columns stand commonest first, which is the order to write them in.
        ordered = data.train_targets.sorted_indices()
        self._sequences = Ragged(ordered.indices, ordered.indptr)
        self._most_labels = data.most_labels

    def initialise(self, data: TrainingData, seed: int) -> None:
        self.network.initialise(data, seed)

    def label_inputs(self, rows: np.ndarray) -> Arrays:
        labels, _ = self._sequences.padded(rows, fill=self.network.end)
        ended = np.pad(labels, ((0, 0), (0, 1)), constant_values=self.network.end)
        return {"sequences": ended[:, : self._most_labels].copy()}

    def forward(self, batch: Batch, targets: Tensor, progress: float) -> Tensor:
        memory, decoding = self.network.start(batch)
        weights = functional.pad(self.label_loss.weights, (0, 1), value=1.0)
        losses = []
        for symbols in batch["sequences"].unbind(dim=1):
            log_chances, decoding = self.network.step(memory, decoding)
            surprise = -log_chances.gather(1, symbols[:, None]).squeeze(1)
            losses.append(self.label_loss.focus(surprise) * weights[symbols])
            decoding = self.network.write(decoding, symbols, log_chances)
        return torch.stack(losses).sum(dim=0).mean()
