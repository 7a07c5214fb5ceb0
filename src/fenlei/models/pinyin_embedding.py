"""A vector for each syllable, and its fusion with BERT's token embedding."""

import torch
from torch import Tensor, nn

from fenlei.text.pinyin import SYMBOLS

# The spread of BERT's own embeddings at its start.
_SPREAD = 0.02


class PinyinEmbedding(nn.Module):
    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        self.symbols = nn.Embedding(SYMBOLS, size)
        self.convolution = nn.Conv1d(size, size, width)
        self.not_chinese = nn.Parameter(torch.randn(1, size) * _SPREAD)
        nn.init.normal_(self.symbols.weight, std=5 * _SPREAD)

    def forward(self, spellings: Tensor) -> Tensor:
        """(syllables, slots) → (syllables, size). Row 0 is for tokens that have no syllable."""
        pooled = self.convolution(self.symbols(spellings).transpose(1, 2)).max(dim=-1).values
        return torch.cat([self.not_chinese, pooled[1:]])


class Fusion(nn.Linear):
    """Projects [token; pinyin] back to the token's size. It starts as [identity | 0]: the pretrained BERT."""

    def __init__(self, token_size: int, pinyin_size: int) -> None:
        super().__init__(token_size + pinyin_size, token_size)
        nn.init.eye_(self.weight)
        nn.init.zeros_(self.bias)
