"""The texts that a student learns from, and what its teacher says of them."""

from collections.abc import Iterable, Iterator
from random import Random

import numpy as np
import pandas as pd

from fenlei.classifier.classifier import Classifier
from fenlei.corpus.table import TAUGHT, Example, is_labelled, label_matrix, make_table, unit_numbers
from fenlei.evaluation.decisions import probabilities
from fenlei.workflows.inputs import Item

# Softer scores tell the student which wrong labels were near.
_TEMPERATURE = 2.0
_SHARE_OF_TRUTH = 0.5
_MOST_SCORES, _SMALLEST_SCORE = 32, 1e-3


def unlabelled_rows(items: Iterable[Item], teacher: Classifier, name: str) -> pd.DataFrame:
    """A file's texts, to be scored by the teacher. Of a dialogue, only the labelled speaker's turns are."""
    units: dict[str, list[Example]] = {}
    alternating = teacher.speakers[:2] or [""]
    for item in items:
        if not item.session:
            units[item.where] = list(teacher.rows_of(item.text, item.where))
            continue
        session = f"{name} {item.session}"
        turns = units.setdefault(session, [])
        speaker = item.speaker or alternating[len(turns) % len(alternating)]
        wanted = not teacher.speakers or speaker == teacher.speakers[0]
        turns.append(Example("", str(item.text), () if wanted else None, session, len(turns), speaker))
    return make_table(
        row._replace(session=row.session if len(turns) > 1 else "")
        for turns in units.values()
        for row in turns
    )


def varied_copies(train: pd.DataFrame, copies: int, random: Random) -> pd.DataFrame:
    """Texts that lack a stretch, or end as another does. Typos are added later, anew in each epoch."""
    texts, units = train["text"].tolist(), unit_numbers(train)
    rows = list(map(Example._make, train[list(Example._fields)].itertuples(index=False)))

    def varied(text: str) -> str:
        start, end = sorted(random.randint(0, len(text)) for _ in range(2))
        if random.random() < 0.5:
            return text[:start] + text[end:] or text
        other, share = random.choice(texts), random.uniform(0.3, 0.7)
        return text[: round(share * len(text))] + other[round(share * len(other)) :] or text

    def copied(copy: int) -> Iterator[Example]:
        for row, unit in zip(rows, units, strict=True):
            # Half of a dialogue's turns stay, so that it still makes sense.
            text = row.text if row.session and random.random() < 0.5 else varied(row.text)
            labels = None if row.labels is None else ()
            yield row._replace(text=text, labels=labels, session=row.session and f"copy {copy} {unit}")

    return make_table(row for copy in range(copies) for row in copied(copy))


def taught(table: pd.DataFrame, logits: np.ndarray, teacher: Classifier, has_truth: bool) -> pd.DataFrame:
    """The table with targets for its labelled rows. Those without true labels get the teacher's."""
    names, multi_label = np.array(teacher.labels, dtype=object), teacher.rule.multi_label
    targets = probabilities(logits / _TEMPERATURE, multi_label)
    labels, wanted = table["labels"].tolist(), np.flatnonzero(is_labelled(table))
    if has_truth:
        truth = label_matrix(table["labels"].dropna(), teacher.labels).toarray()
        targets = _SHARE_OF_TRUTH * truth + (1 - _SHARE_OF_TRUTH) * targets
    else:
        for place, given in zip(wanted, teacher.rule.decide(probabilities(logits, multi_label)), strict=True):
            labels[place] = tuple(sorted(names[given]))
    lessons: list[dict[str, float] | None] = [None] * len(table)
    for place, row in zip(wanted, targets, strict=True):
        best = np.argsort(-row, kind="stable")[:_MOST_SCORES]
        best = best[row[best] >= min(_SMALLEST_SCORE, row.max())]
        lessons[place] = dict(zip(names[best], row[best].astype(float).round(4).tolist(), strict=True))
    columns = {"labels": labels, TAUGHT: lessons}
    return table.assign(**{name: pd.Series(values, table.index, object) for name, values in columns.items()})
