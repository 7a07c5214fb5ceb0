import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from fenlei.config.baselines import Tfidf
from fenlei.text.ngrams import Ngrams, common_ngrams

TEXTS = st.lists(st.text("中文a😀 \n", max_size=12), min_size=1, max_size=6)


@given(
    TEXTS,
    TEXTS,
    st.sampled_from(["word", "character"]),
    st.integers(1, 4),
    st.integers(1, 2),
    st.integers(1, 40),
)
def test_the_ngrams_and_their_counts_are_scikit_learns(train, asked, unit, longest, min_count, portion):
    own, train = Tfidf(unit=unit, longest_ngram=longest, min_count=min_count), [*train, "好", "好"]
    units = {"token_pattern": r"\S+"} if unit == "word" else {"analyzer": "char"}
    reference = CountVectorizer(ngram_range=(1, longest), min_df=min_count, **units)
    texts_with = (reference.fit_transform(train) > 0).toarray().sum(axis=0)
    expected = reference.get_feature_names_out().tolist()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("fenlei.text.ngrams._CHARACTERS_A_PORTION", portion)
        assert sorted(zip(*common_ngrams(train, own), strict=True)) == list(
            zip(expected, texts_with, strict=True)
        )
        np.testing.assert_array_equal(
            Ngrams(expected, own).count(asked).toarray(), reference.transform(asked).toarray()
        )


def test_the_limit_keeps_the_commonest():
    own = Tfidf(unit="character", max_vocabulary=2)
    assert set(common_ngrams(["甲乙乙丙丙丙", "丁"], own)[0]) == {"乙", "丙"}
