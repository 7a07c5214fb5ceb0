from types import SimpleNamespace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fenlei.training.batching import scoring_batches, training_batches


@given(st.lists(st.integers(1, 30), min_size=1, max_size=200), st.integers(1, 40))
def test_every_unit_is_in_one_batch_and_batches_count_turns(sizes, batch_size):
    data = SimpleNamespace(sizes=np.array(sizes), lengths=np.array(sizes))
    for batches in (
        training_batches(data, batch_size, np.random.default_rng(0)),
        scoring_batches(data, batch_size),
    ):
        assert sorted(np.concatenate(batches)) == list(range(len(sizes)))
        assert all(0 < data.sizes[batch].sum() < batch_size + max(sizes) for batch in batches)


def test_batches_hold_little_padding_and_differ_between_epochs():
    random = np.random.default_rng(0)
    data = SimpleNamespace(sizes=np.ones(5000, dtype=int), lengths=random.integers(5, 40, 5000))
    first, second = (training_batches(data, 32, random) for _ in range(2))
    assert sum(len(batch) * data.lengths[batch].max() for batch in first) < 1.05 * data.lengths.sum()
    assert {len(batch) for batch in first} <= {31, 32}
    assert not set(map(frozenset, first)) & set(map(frozenset, second))
