"""Train one model or variant on one corpus with one seed. Usage: train.py CORPUS/NAME SEED"""

from dataclasses import replace
from pathlib import Path

from common import run_stage

from fenlei.classifier.runs import train_and_score
from fenlei.config.layout import model_folder, run_settings_file, scores_folder, stage_folder
from fenlei.config.params import Params
from fenlei.corpus.table import read_table
from fenlei.files import read_json
from fenlei.text.cleaner import Cleaner
from fenlei.text.lexicon import Lexicon


def main(params: Params, corpus_and_name: str, seed: str) -> None:
    run = params.run_named(*corpus_and_name.split("/"))
    settings = params.settings_for(run.variant, run.corpus)
    table = read_table(stage_folder("split", run.corpus) / "examples.parquet")
    # A run with another encoder or reading makes its own tokens.
    same_tokens = (settings.encoder, settings.pinyin) == (params.encoder, params.pinyin)
    if run.model == "pinyin_gan" and same_tokens:
        table = table.join(read_table(stage_folder("split", run.corpus) / "tokens.parquet"))

    lexicon, clean_further = Lexicon.load(stage_folder("clean", run.corpus) / "lexicon.json"), None
    if run.variant and (stop_words := read_json(run_settings_file(run))["added_stop_words"]):
        lexicon = replace(lexicon, stop_words=stop_words)
        clean_further = Cleaner(settings.clean, lexicon).drop_stop_words

    folder = model_folder(run, int(seed))
    reading = params.corpora[run.corpus].lasting()
    scores = train_and_score(
        table, run.model, settings, lexicon, int(seed), folder, Path(".resume"), clean_further, reading
    )
    scores.save(scores_folder(run, int(seed)))


if __name__ == "__main__":
    run_stage(main)
