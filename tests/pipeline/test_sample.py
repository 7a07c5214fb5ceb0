from support import ROOT

from fenlei.config.reading import Reading
from fenlei.corpus.reading.labelled import read_labelled
from fenlei.corpus.table import count_labels


def sample(name):
    return read_labelled(ROOT / "data" / "sample" / f"{name}.csv", Reading()).table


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
