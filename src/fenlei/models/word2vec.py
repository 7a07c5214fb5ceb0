"""Embeddings that can start from word2vec on the training text."""

import logging

import torch
from torch import Tensor, nn

from fenlei.config.sections import Embedded
from fenlei.text.encoding import Ragged
from fenlei.text.nested import PADDING_ID, UNKNOWN_ID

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

    def pretrain(self, sequences: Ragged, seed: int) -> None:
        if not self._settings.word2vec_epochs:
            return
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
        # What all vectors share says nothing about a word.
        vectors = model.wv.vectors - model.wv.vectors.mean(axis=0)
        vectors *= _SPREAD / (vectors.std() or 1)
        with torch.no_grad():
            self.weight[model.wv.index_to_key] = torch.from_numpy(vectors).to(self.weight)
