"""What the benchmarks run on. It is made once, and kept in data/benchmarks."""

from pathlib import Path

import numpy as np
import pandas as pd

from fenlei.config.params import Corpus, Split
from fenlei.config.settings import Clean
from fenlei.corpus.ingest import ingest
from fenlei.corpus.split import split_table
from fenlei.corpus.table import read_table, write_table
from fenlei.files import replacing
from fenlei.text.clean_table import clean_table
from fenlei.text.cleaner import Cleaner
from fenlei.text.lexicon import Lexicon

ROOT = Path(__file__).resolve().parent.parent.parent
FOLDER = ROOT / "data" / "benchmarks"


def corpus(name: str, max_rows: int | None = None) -> pd.DataFrame:
    """A public corpus, cleaned and split as the pipeline does."""
    path = FOLDER / f"{name}-{max_rows or 'all'}.parquet"
    if not path.exists():
        cleaned = clean_table(
            ingest(name, Corpus(max_rows=max_rows), FOLDER).table, Cleaner(Clean(), Lexicon())
        )
        with replacing(path) as draft:
            write_table(split_table(cleaned.table, Split()).table, draft)
    return read_table(path)


def titles_file(rows: int, labels: int) -> Path:
    """A CSV file of any size. Each title is the start of one real title and the end of another of its class.

    Each real title falls in one of `labels` parts of the 15 classes, and a row takes that of its start.
    """
    path = FOLDER / f"titles-{rows}-{labels}.csv"
    if not path.exists():
        real = ingest("tnews", Corpus(), FOLDER).table.sort_values("labels", kind="stable")
        texts, random = real["text"].tolist(), np.random.default_rng(0)
        starts = random.integers(len(texts), size=rows)
        ends = (starts + random.integers(1, 30, size=rows)) % len(texts)
        joined = [
            texts[start][: len(texts[start]) // 2] + texts[end][len(texts[end]) // 2 :]
            for start, end in zip(starts, ends, strict=True)
        ]
        names = [f"类{start * labels // len(texts)}" for start in starts]
        with replacing(path) as draft:
            pd.DataFrame({"text": joined, "labels": names}).to_csv(draft, index=False)
    return path
