"""Plain fine-tuning of BERT (Devlin et al. 2019), on a text or on a turn with its context."""

from torch import Tensor, nn

from fenlei.config import baselines
from fenlei.config.settings import Settings
from fenlei.models.encoder import BertNetwork
from fenlei.models.layers import masked_mean
from fenlei.text.tokens import TokenFeaturizer
from fenlei.training.devices import Batch


class Bert(BertNetwork):
    def __init__(
        self, settings: Settings, own: baselines.Bert, featurizer: TokenFeaturizer, label_count: int
    ) -> None:
        super().__init__(settings, featurizer)
        self.hyperparameters = own
        self.pooling = own.pooling
        self.dropout = nn.Dropout(own.dropout)
        self.head = nn.Linear(self.bert.config.hidden_size, label_count)

    def forward(self, batch: Batch) -> Tensor:
        ids, mask = batch["ids"], batch["mask"]
        separators = (ids == self.featurizer.separator_id).long()
        context = (separators.cumsum(dim=1) > separators) & mask  # what follows the first [SEP]
        states = self.layers(mask, input_ids=ids, token_type_ids=context.long())[-1]
        pooled = states[:, 0] if self.pooling == "cls" else masked_mean(states, mask & ~context)
        return self.head(self.dropout(pooled))
