"""What the networks that read a text as one sequence share."""

from torch import Tensor

from fenlei.config.baselines import Flat
from fenlei.models.dropout import Dropout
from fenlei.models.word2vec import Word2VecEmbedding
from fenlei.text.encoding import Featurizer
from fenlei.training.devices import Batch
from fenlei.training.objective import Network, TrainingData


class FlatNetwork(Network):
    def __init__(self, own: Flat, featurizer: Featurizer) -> None:
        super().__init__()
        self.hyperparameters = own
        self.embedding = Word2VecEmbedding(len(featurizer.vocabulary), own)
        self.dropout = Dropout(own.dropout)

    def initialise(self, data: TrainingData, seed: int) -> None:
        self.embedding.pretrain(data, seed)

    def embed(self, batch: Batch) -> Tensor:
        """(texts, length, size), with zeros for padding."""
        return self.embedding(batch["ids"]) * batch["mask"][..., None]
