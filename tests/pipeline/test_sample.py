from support import ROOT

from fenlei.corpus.delimited import read_delimited
from fenlei.corpus.table import count_labels, make_table


def sample(name):
    return make_table(read_delimited(ROOT / "data" / "sample" / f"{name}.csv"))


def test_titles_are_distinct_and_multi_label_with_a_long_tail():
    titles = sample("titles")
    counts = list(count_labels(titles).values())
    assert titles["text"].nunique() == len(titles) >= 600
    assert sum(counts) > 1.3 * len(titles)
    assert counts[0] > 10 * counts[-1]


def test_documents_are_distinct_and_have_several_sentences():
    documents = sample("documents")["text"]
    assert documents.nunique() == 150
    assert documents.str.count("[。！？]").min() >= 5


def test_the_same_turn_means_different_things_in_different_dialogues():
    turns = sample("dialogues")
    assert turns["session"].nunique() == 100
    assert (turns.dropna().groupby("text")["labels"].nunique() > 1).sum() >= 10
