from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fenlei.config.params import Split
from fenlei.corpus.split import part_sizes, split_table
from fenlei.corpus.table import Example, count_labels, make_table, read_table, write_table
from fenlei.errors import FenleiError


def table_of(rows):
    return make_table(Example(str(number), *row) for number, row in enumerate(rows))


def distinct(count, split="", label="x"):
    return [(f"{split}{label}{number}", (label,), "", 0, "", split) for number in range(count)]


def part(table, name):
    return table[table["split"] == name]


def long_tailed(rows=3000):
    random = Random(0)
    weights = [1 / rank**1.5 for rank in range(1, 31)]
    labels = (random.choices(range(30), weights, k=random.randint(1, 3)) for _ in range(rows))
    return table_of((f"文{number}", tuple(map(str, set(names)))) for number, names in enumerate(labels))


def test_one_label_a_row_splits_exactly():
    table = split_table(
        table_of(distinct(200) + distinct(50, label="y") + distinct(10, label="z")), Split()
    ).table
    assert count_labels(part(table, "dev")) == count_labels(part(table, "test")) == {"x": 20, "y": 5, "z": 1}


def test_several_labels_a_row_are_each_split_in_proportion():
    table = split_table(long_tailed(), Split()).table
    for name in ("dev", "test"):
        counts = count_labels(part(table, name))
        assert len(part(table, name)) == pytest.approx(300, rel=0.05)
        for label, total in count_labels(table).items():
            assert counts.get(label, 0) == pytest.approx(total / 10, abs=2)


def test_a_rare_label_reaches_every_part_whatever_labels_stand_beside_it():
    rows = [(f"稀{number}", ("rare", f"{number}-")) for number in range(10)]
    rows += [row for number in range(10) for row in distinct(30, label=f"{number}-")]
    table = split_table(table_of(rows), Split()).table
    assert [count_labels(part(table, name)).get("rare") for name in ("train", "dev", "test")] == [8, 1, 1]


def test_many_tiny_classes_still_fill_dev_and_test():
    rows = [row for label in range(100) for row in distinct(4, label=f"{label}-")]
    sizes = part_sizes(split_table(table_of(rows), Split()).table)
    assert sizes == pytest.approx({"train": 320, "dev": 40, "test": 40}, abs=3)


def test_the_seed_alone_decides():
    first, again, other = (split_table(long_tailed(300), Split(seed=seed)).table for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


@given(
    st.lists(
        st.tuples(st.text("甲乙 ", max_size=3), st.sets(st.sampled_from("abcdefgh"), max_size=3).map(tuple))
    )
)
def test_equal_texts_stay_together_and_train_has_every_label(rows):
    source = table_of(rows + distinct(30))
    table = split_table(source, Split()).table
    assert table["id"].tolist() == source["id"].tolist()
    assert table.groupby(table["text"].str.replace(" ", ""))["split"].nunique().max() == 1
    assert set(count_labels(part(table, "train"))) == set(count_labels(source))


def test_equal_texts_straddle_only_when_asked():
    table = split_table(table_of([("同一句", ("x",))] * 20), Split(group_duplicates=False)).table
    assert part_sizes(table) == {"train": 16, "dev": 2, "test": 2}


def test_a_dialogue_is_split_and_compared_whole():
    rows = []
    for number in range(100):
        rows += [(f"问题{number // 2}", ("ask",), f"s{number}"), ("谢谢", ("thank",), f"s{number}")]
    table = split_table(table_of(rows), Split()).table
    assert part_sizes(table) == {"train": 160, "dev": 20, "test": 20}
    assert table.groupby(table.index // 4)["split"].nunique().max() == 1


def test_an_own_test_set_stays_whole_and_its_twins_leave_train():
    twin = ("test" + "x0", ("y",), "", 0, "", "train")
    tally = split_table(table_of([twin, *distinct(90, "train"), *distinct(5, "test") * 2]), Split())
    assert part_sizes(tally.table) == {"train": 80, "dev": 10, "test": 10}
    assert tally.counts()["dropped"] == {"twin_in_test": 1}


def test_an_own_dev_set_is_kept_and_a_test_set_carved_from_train():
    tally = split_table(table_of([("devx0", ("x",)), *distinct(90), *distinct(3, "dev")]), Split())
    assert part_sizes(tally.table) == {"train": 80, "dev": 3, "test": 10}


def test_a_shared_turn_is_no_twin_but_a_shared_dialogue_is():
    def dialogue(name, question, split):
        return [(question, ("ask",), name, 0, "", split), ("谢谢", ("thank",), name, 1, "", split)]

    rows = [row for number in range(20) for row in dialogue(f"s{number}", f"问{number}", "train")]
    tally = split_table(table_of(rows + dialogue("t", "问0", "test")), Split())
    assert set(tally.table["session"]) == {"t", *(f"s{number}" for number in range(1, 20))}


@pytest.mark.parametrize("rows", [0, 2])
def test_too_few_rows_get_a_reason(rows):
    with pytest.raises(FenleiError, match="too few"):
        split_table(table_of(distinct(rows)), Split())


def test_parquet_keeps_no_label_apart_from_not_labelled(tmp_path):
    write_table(table_of([("甲", None), ("乙", ()), ("丙", ("a", "b"))]), tmp_path / "t.parquet")
    assert read_table(tmp_path / "t.parquet")["labels"].tolist() == [None, (), ("a", "b")]
