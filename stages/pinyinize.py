"""Give each text its BERT tokens, and each token its syllable."""

from common import log, run_stage

from fenlei.config.layout import stage_folder
from fenlei.config.params import Params
from fenlei.corpus.table import read_table, write_table
from fenlei.text.pretrained import pretrained_tokenizer
from fenlei.text.tokens import pinyinize


def main(params: Params, corpus: str) -> None:
    texts = read_table(stage_folder("clean", corpus) / "examples.parquet")["text"].tolist()
    tokens = pinyinize(texts, pretrained_tokenizer(params.encoder.name), params)
    write_table(tokens, stage_folder("pinyinize", corpus) / "tokens.parquet")
    cut = (tokens["token_ids"].map(len) == params.encoder.max_length).sum()
    log.info("%s: %d of %d texts reach encoder.max_length", corpus, cut, len(tokens))


if __name__ == "__main__":
    run_stage(main)
