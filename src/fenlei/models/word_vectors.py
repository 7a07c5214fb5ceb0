"""A vector for each word of a vocabulary, from a pretrained BERT that reads the word alone."""

import logging
from collections.abc import Sequence

import numpy as np
import torch

from fenlei.models.layers import masked_mean
from fenlei.text.pretrained import encoder_size, pretrained_tokenizer

log = logging.getLogger(__name__)

_KEY = "hman.word_encoder"
# Enough to join characters into a word. Six did no better.
_LAYERS = 3
_MOST_TOKENS, _WORDS_A_BATCH = 8, 256


@torch.no_grad()
def word_vectors(
    encoder: str, words: Sequence[str], size: int, device: torch.device, precision: torch.dtype
) -> np.ndarray:
    """Words × `size` at most, along the main directions of the words' states."""
    from fenlei.models.encoder import pretrained_bert  # prediction is spared transformers

    log.info("reading %d words with %s", len(words), encoder)
    tokenizer, layers = pretrained_tokenizer(encoder, _KEY), min(_LAYERS, encoder_size(encoder, _KEY)[0])
    bert: torch.nn.Module = pretrained_bert(encoder, layers, _KEY).bert
    bert.to(device).eval()
    tokenizer.enable_padding()
    tokenizer.enable_truncation(_MOST_TOKENS)
    order, pooled = np.argsort(list(map(len, words)), kind="stable").tolist(), []
    for start in range(0, len(words), _WORDS_A_BATCH):
        batch = tokenizer.encode_batch([words[place] for place in order[start : start + _WORDS_A_BATCH]])
        ids, mask, special = (
            torch.tensor([getattr(each, name) for each in batch], device=device)
            for name in ("ids", "attention_mask", "special_tokens_mask")
        )
        with torch.autocast(device.type, precision, precision != torch.float32):
            states = bert(ids, mask).last_hidden_state
        pooled.append(masked_mean(states.float(), special == 0).cpu())
    vectors = torch.cat(pooled)[torch.tensor(order).argsort()]
    return main_directions(torch.nn.functional.normalize(vectors - vectors.mean(dim=0)).numpy(), size)


def main_directions(vectors: np.ndarray, size: int) -> np.ndarray:
    centred = vectors - vectors.mean(axis=0)
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, -size:]
