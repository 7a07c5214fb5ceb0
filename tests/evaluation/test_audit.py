from fenlei.corpus.table import Example, make_table
from fenlei.evaluation.audit import audit_corpus


def test_it_counts_what_was_planted():
    rows = [
        ("足球", ("体育",), "train"),
        ("足 球", ("体育",), "train"),
        ("足球", ("体育",), "test"),
        ("苹果", ("科技",), "train"),
        ("苹果", ("农业", "科技"), "dev"),
        ("股票大涨了", ("财经",), "dev"),
        ("股票大涨了", ("财经",), "test"),
        ("股票大涨了", ("财经",), "test"),
        ("一句没有标签的上下文", None, "train"),
    ]
    table = make_table(
        Example(str(n), text, labels, split=part) for n, (text, labels, part) in enumerate(rows)
    )
    cuts = {"hman": lambda rows: rows["text"].str.len() > 3}
    assert audit_corpus(table, {"empty": 2, "unlabelled": 0}, cuts) == {
        "dropped": {"empty": 2},
        "rows": {"train": 3, "dev": 2, "test": 3},
        "dialogues": 0,
        "duplicates": 5,
        "conflicts": 2,
        "overlap": {"dev_in_train": 1, "test_in_train": 1, "test_in_dev": 2},
        "characters": {"shortest": 2, "median": 2, "p95": 5, "longest": 5},
        "labels_a_row": 1.125,
        "labels": {
            "体育": {"train": 2, "dev": 0, "test": 1},
            "财经": {"train": 0, "dev": 1, "test": 2},
            "科技": {"train": 1, "dev": 1, "test": 0},
            "农业": {"train": 0, "dev": 1, "test": 0},
        },
        "cut": {"hman": 0.375},
    }
