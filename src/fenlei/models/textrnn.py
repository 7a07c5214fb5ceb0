"""TextRNN: a BiGRU over the whole text, pooled by attention."""

from torch import Tensor, nn

from fenlei.config import baselines
from fenlei.config.settings import Settings
from fenlei.models.flat import FlatNetwork
from fenlei.models.layers import Attention, Bidirectional
from fenlei.text.encoding import Featurizer
from fenlei.training.devices import Batch


class TextRnn(FlatNetwork):
    def __init__(
        self, settings: Settings, own: baselines.TextRnn, featurizer: Featurizer, label_count: int
    ) -> None:
        super().__init__(own, featurizer)
        state_size = 2 * own.hidden_size
        self.gru = Bidirectional(nn.GRU, own.embedding_size, own.hidden_size)
        self.attention = Attention(state_size, state_size)
        self.head = nn.Linear(state_size, label_count)

    def forward(self, batch: Batch) -> Tensor:
        states = self.gru(self.embed(batch), batch["mask"])
        return self.head(self.dropout(self.attention(states, batch["mask"])))
