import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from fenlei.config.settings import Sampler
from fenlei.training.sampler import DifficultyAwareSampler


def kept(scores, usable=None, progress=1.0, **settings):
    usable = torch.tensor(usable or [True] * len(scores))
    chosen, counts = DifficultyAwareSampler(Sampler(**settings))(torch.tensor(scores), usable, progress)
    return chosen[counts].tolist()


def test_it_keeps_the_lowest_scoring_share():
    assert kept([0.9, 0.2, 0.8, 0.1, 0.7, 0.6, 0.3, 0.5, 0.4, 0.95]) == [3, 1, 6]


@given(
    st.lists(st.tuples(st.integers(2, 98), st.booleans()), min_size=1, unique_by=lambda fake: fake[0]),
    st.integers(1, 10),
)
def test_it_agrees_with_sorting_the_usable_fakes(pool, tenths):
    ranked = sorted((score, index) for index, (score, usable) in enumerate(pool) if usable)
    expected = [index for _, index in ranked[: -(-len(ranked) * tenths // 10)]]
    scores, usable = zip(*pool, strict=True)
    assert kept([score / 100 for score in scores], usable, easy_ratio=tenths / 10) == expected


def test_clipped_scores_tie_and_no_place_in_the_pool_is_favoured():
    torch.manual_seed(0)
    assert {kept([0.001, 0.002, 0.003, 0.5], easy_ratio=0.25)[0] for _ in range(50)} == {0, 1, 2}


def test_random_mode_ignores_scores_but_not_usability():
    torch.manual_seed(0)
    draws = [kept([0.1, 0.5, 0.9, 0.2], [True, True, True, False], mode="random") for _ in range(50)]
    assert {tuple(draw) for draw in draws} == {(0,), (1,), (2,)}


def test_the_ratio_falls_by_a_tenth_every_two_of_ten_epochs():
    sampler = DifficultyAwareSampler(Sampler(start_extra=0.3))
    ratios = [sampler.ratio(epoch / 10) for epoch in range(10)]
    assert ratios == pytest.approx([0.6, 0.6, 0.5, 0.5, 0.4, 0.4, 0.3, 0.3, 0.3, 0.3])


@given(st.floats(0, 0.5), st.floats(0.01, 1), st.floats(0, 1))
def test_easy_ratio_counts_at_every_step_of_every_schedule(start_extra, decay_every, progress):
    schedule = {"start_extra": start_extra, "decay_every": decay_every, "progress": progress}
    assert len(kept([0.5] * 20, easy_ratio=0.5, **schedule)) > len(
        kept([0.5] * 20, easy_ratio=0.3, **schedule)
    )
