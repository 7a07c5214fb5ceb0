"""Clean a corpus's texts, and cut them into sentences and words."""

from pathlib import Path

from common import report_rows, run_stage

from fenlei.config.layout import stage_folder
from fenlei.config.params import Params
from fenlei.corpus.fetch import own_file
from fenlei.corpus.sources import stop_words_file
from fenlei.corpus.table import read_table, write_table
from fenlei.text.clean_table import clean_table
from fenlei.text.cleaner import Cleaner
from fenlei.text.lexicon import Lexicon


def main(params: Params, corpus: str) -> None:
    settings, data_folder = params.clean, Path(params.data_folder)
    lexicon = Lexicon.from_files(
        own_file(data_folder, settings.user_dictionary) if settings.user_dictionary else None,
        stop_words_file(data_folder, settings.stop_words) if settings.stop_words else None,
        settings,
    )
    tally = clean_table(
        read_table(stage_folder("ingest", corpus) / "examples.parquet"), Cleaner(settings, lexicon)
    )
    write_table(tally.table, stage_folder("clean", corpus) / "examples.parquet")
    lexicon.save(stage_folder("clean", corpus) / "lexicon.json")
    report_rows("clean", corpus, tally.counts())


if __name__ == "__main__":
    run_stage(main)
