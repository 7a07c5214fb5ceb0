"""XML-CNN (Liu et al. 2017): convolutions pooled in chunks, then a bottleneck."""

import torch
from torch import Tensor, nn

from fenlei.config import baselines
from fenlei.config.settings import Settings
from fenlei.models.flat import FlatNetwork
from fenlei.models.layers import Convolutions, masked_max
from fenlei.text.encoding import Featurizer
from fenlei.training.devices import Batch


class XmlCnn(FlatNetwork):
    def __init__(
        self, settings: Settings, own: baselines.XmlCnn, featurizer: Featurizer, label_count: int
    ) -> None:
        super().__init__(own, featurizer)
        self.chunks = own.chunks
        self.convolutions = Convolutions(own.embedding_size, own.filters, own.filter_widths)
        self.bottleneck = nn.Linear(own.chunks * self.convolutions.size, own.bottleneck_size)
        self.head = nn.Linear(own.bottleneck_size, label_count)

    def forward(self, batch: Batch) -> Tensor:
        pooled = chunked_max(self.convolutions(self.embed(batch)), batch["mask"], self.chunks).relu()
        return self.head(self.dropout(self.bottleneck(pooled).relu()))


def chunked_max(vectors: Tensor, mask: Tensor, chunks: int) -> Tensor:
    """The maximum in each of `chunks` parts of a row's true length. Parts overlap rather than be empty."""
    lengths, places = mask.sum(dim=1, keepdim=True), torch.arange(mask.shape[1], device=mask.device)
    parts = (
        (places >= chunk * lengths // chunks) & (places * chunks < (chunk + 1) * lengths)
        for chunk in range(chunks)
    )
    return torch.cat([masked_max(vectors, part) for part in parts], dim=-1)
