"""Sequences inside units: the sentences of documents, or the turns of dialogues."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from fenlei.config.sections import Embedded
from fenlei.text.encoding import Arrays, Encoded, Mistype, Ragged

PADDING_ID, UNKNOWN_ID = 0, 1
# A block holds the sequences between two of these lengths, so little of it is padding.
_BLOCK_LENGTHS = 8 * 1.5 ** np.arange(30)
# Blocks have a multiple of this many rows, but for the shortest: torch writes a kernel for each new shape.
_BLOCK_ROWS = 32


def build_vocabulary(sequences: Iterable[Sequence[str]], settings: Embedded) -> list[str]:
    counts: Counter[str] = Counter()
    for sequence in sequences:
        counts.update(sequence)
    common = counts.most_common(settings.max_vocabulary)
    return ["<pad>", "<unk>", *(entry for entry, count in common if count >= settings.min_count)]


def look_up(sequence: Sequence[str], ids: dict[str, int]) -> list[int]:
    """An empty sequence gets one unknown entry, so that there is always something to pool."""
    return [ids.get(entry, UNKNOWN_ID) for entry in sequence] or [UNKNOWN_ID]


class EncodedNested(Encoded):
    """One output for each unit."""

    def __init__(self, ids: Ragged, members: Ragged) -> None:
        self.ids = ids
        self.members = members  # for each unit, the rows of `ids` that it holds
        self.sizes = np.ones(len(members), dtype=np.int64)
        # A batch's sequences are grouped by length, so its units need not be. That keeps batches mixed
        # where length follows the label.
        self.lengths = np.zeros(len(members), dtype=np.int64)

    def batch(self, units: np.ndarray, mistype: Mistype | None = None) -> tuple[Arrays, np.ndarray]:
        return self.laid_out(*self.members.padded(units), mistype), units

    def laid_out(self, members: np.ndarray, present: np.ndarray, mistype: Mistype | None) -> Arrays:
        """`blocks` hold the sequences, shortest first. `layout` (units × places) finds each among them."""
        sequences = members[present]
        lengths = self.ids.lengths(sequences)
        order = np.argsort(lengths, kind="stable")
        cuts = np.searchsorted(lengths[order], _BLOCK_LENGTHS, side="right")
        cuts -= (cuts - len(order)) % _BLOCK_ROWS
        pieces = np.split(sequences[order], np.unique(cuts[(cuts > 0) & (cuts < len(order))]))
        blocks = [self.ids.padded(piece, PADDING_ID)[0] for piece in pieces]
        layout = np.zeros_like(members)
        layout[present] = np.argsort(order)
        if mistype:
            blocks = [mistype(block) for block in blocks]
        return {"blocks": blocks, "layout": layout, "present": present}
