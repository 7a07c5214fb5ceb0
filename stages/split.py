"""Divide a corpus into train, dev and test."""

from common import report_rows, run_stage

from fenlei.config.layout import stage_folder
from fenlei.config.params import Params
from fenlei.corpus.split import part_sizes, split_table
from fenlei.corpus.table import read_table, write_table


def main(params: Params, corpus: str) -> None:
    examples = read_table(stage_folder("clean", corpus) / "examples.parquet")
    tokens = read_table(stage_folder("pinyinize", corpus) / "tokens.parquet")
    tally = split_table(examples.join(tokens), params.split_for(corpus))
    # Two files, so that a change of encoder does not retrain the models that use no tokens.
    write_table(tally.table[examples.columns], stage_folder("split", corpus) / "examples.parquet")
    write_table(tally.table[tokens.columns], stage_folder("split", corpus) / "tokens.parquet")
    report_rows("split", corpus, tally.counts() | part_sizes(tally.table))


if __name__ == "__main__":
    run_stage(main)
