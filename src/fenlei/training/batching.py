"""Which units go in which batch."""

import numpy as np

from fenlei.text.encoding import Encoded

# Sorting within pools leaves little padding, and still gives new batch-mates every epoch.
_BATCHES_A_POOL = 50


def training_batches(data: Encoded, batch_size: int, random: np.random.Generator) -> list[np.ndarray]:
    """Batches of like length, in random order and shuffled inside."""
    units = random.permutation(len(data.sizes))
    pools = _batch_numbers(data.sizes[units], batch_size) // _BATCHES_A_POOL
    batches = _cut(units[np.lexsort((data.lengths[units], pools))], data.sizes, batch_size)
    return [random.permutation(batches[number]) for number in random.permutation(len(batches))]


def scoring_batches(data: Encoded, batch_size: int) -> list[np.ndarray]:
    return _cut(np.argsort(data.lengths, kind="stable"), data.sizes, batch_size)


def _batch_numbers(sizes: np.ndarray, batch_size: int) -> np.ndarray:
    """Spread evenly, so that no last batch of one text gets a whole step."""
    total = sizes.sum()
    return (np.cumsum(sizes) - sizes) * -(-total // batch_size) // total


def _cut(units: np.ndarray, sizes: np.ndarray, batch_size: int) -> list[np.ndarray]:
    return np.split(units, np.flatnonzero(np.diff(_batch_numbers(sizes[units], batch_size))) + 1)
