"""Embeddings that can start from word2vec on the training text, or from a teacher's."""

import logging

import numpy as np
import torch
from torch import Tensor, nn

from fenlei.config.sections import Embedded
from fenlei.text.encoding import Ragged
from fenlei.text.nested import PADDING_ID, UNKNOWN_ID
from fenlei.training.objective import TrainingData

log = logging.getLogger(__name__)

# Large enough that the first steps do not overwrite what word2vec learned.
_SPREAD = 0.4


class Word2VecEmbedding(nn.Embedding):
    def __init__(self, vocabulary_size: int, settings: Embedded) -> None:
        super().__init__(vocabulary_size, settings.embedding_size, padding_idx=PADDING_ID)
        self._settings = settings
        with torch.no_grad():
            self.weight *= _SPREAD

    def forward(self, ids: Tensor) -> Tensor:
        if self.training and self._settings.token_dropout:
            dropped = torch.rand(ids.shape, device=ids.device) < self._settings.token_dropout
            ids = ids.masked_fill(dropped, UNKNOWN_ID)
        return super().forward(ids)

    def pretrain(self, data: TrainingData, seed: int) -> None:
        if data.vectors:
            self.start_from(list(data.vectors), np.stack(list(data.vectors.values())))
        elif self._settings.word2vec_epochs:
            self.start_from(*self._word2vec(data.train.ids, seed))

    def start_from(self, ids: list[int], vectors: np.ndarray) -> None:
        # What all vectors share says nothing about a word.
        vectors = vectors - vectors.mean(axis=0)
        vectors *= _SPREAD / (vectors.std() or 1)
        with torch.no_grad():
            self.weight[ids, : vectors.shape[1]] = torch.from_numpy(vectors).to(self.weight)

    def _word2vec(self, sequences: Ragged, seed: int) -> tuple[list[int], np.ndarray]:
        from gensim.models import Word2Vec

        log.info("pretraining word2vec on %d sequences", len(sequences))
        model = Word2Vec(
            [sequences[row].tolist() for row in range(len(sequences))],
            vector_size=self.embedding_dim,
            window=self._settings.word2vec_window,
            epochs=self._settings.word2vec_epochs,
            sg=1,
            min_count=1,
            seed=seed % 2**32,
            workers=1,  # more would make the result differ from run to run
        )
        return model.wv.index_to_key, model.wv.vectors
