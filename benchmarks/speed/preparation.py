"""From a CSV file of 500,000 titles to the split, against a plain script that does the same."""

import html
import re
import tempfile
import unicodedata
from pathlib import Path

from harness import Figures, compare
from material import titles_file
from stage_times import DATA_STAGES, run_stages

_NOISE = re.compile(r"<[^<>]+>|https?://\S+|@\w{1,4}[:： ]")


def titles() -> Path:
    return titles_file(500_000, 20)


def plain_script() -> Figures:
    import jieba
    import pandas as pd
    from opencc import OpenCC
    from pypinyin import Style, lazy_pinyin
    from sklearn.model_selection import train_test_split
    from transformers import AutoTokenizer

    simplified, table = OpenCC("t2s"), pd.read_csv(titles(), dtype=str).dropna()
    table["text"] = [
        simplified.convert(
            unicodedata.normalize("NFKC", html.unescape(_NOISE.sub(" ", text))).lower()
        ).strip()
        for text in table["text"]
    ]
    table = table[table["text"] != ""].drop_duplicates("text")
    table["words"] = [" ".join(jieba.cut(text)) for text in table["text"]]
    tokenizer, texts = AutoTokenizer.from_pretrained("google-bert/bert-base-chinese"), table["text"].tolist()
    table["token_ids"] = [
        ids
        for start in range(0, len(texts), 4096)
        for ids in tokenizer(texts[start : start + 4096], truncation=True, max_length=128)["input_ids"]
    ]
    table["pinyin"] = [" ".join(lazy_pinyin(text, Style.TONE3)) for text in texts]
    train, held_out = train_test_split(table, test_size=0.2, stratify=table["labels"], random_state=0)
    parts = (train, *train_test_split(held_out, test_size=0.5, stratify=held_out["labels"], random_state=0))
    with tempfile.TemporaryDirectory() as folder:
        for number, part in enumerate(parts):
            part.to_parquet(Path(folder, f"{number}.parquet"))
    return {}


if __name__ == "__main__":
    contenders = {"fenlei": lambda: run_stages(titles(), DATA_STAGES), "plain script": plain_script}
    compare("preparation", contenders, repeats=2, prepare=titles)
