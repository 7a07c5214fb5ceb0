"""TextCNN (Kim 2014): convolutions of several widths, each pooled over the whole text."""

from torch import Tensor, nn

from fenlei.config import baselines
from fenlei.config.settings import Settings
from fenlei.models.flat import FlatNetwork
from fenlei.models.layers import Convolutions, masked_max
from fenlei.text.encoding import Featurizer
from fenlei.training.devices import Batch


class TextCnn(FlatNetwork):
    def __init__(
        self, settings: Settings, own: baselines.TextCnn, featurizer: Featurizer, label_count: int
    ) -> None:
        super().__init__(own, featurizer)
        self.convolutions = Convolutions(own.embedding_size, own.filters, own.filter_widths)
        self.head = nn.Linear(self.convolutions.size, label_count)

    def forward(self, batch: Batch) -> Tensor:
        windows = self.convolutions(self.embed(batch))
        return self.head(self.dropout(masked_max(windows, batch["mask"]).relu()))
