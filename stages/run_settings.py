"""Write down what each run reads, so that it is retrained only when that changes."""

from pathlib import Path

from common import run_stage

from fenlei.config.layout import RUN_SETTINGS, run_settings_file
from fenlei.config.params import Params
from fenlei.corpus.sources import stop_words_file
from fenlei.files import write_json
from fenlei.models.registry import find_model
from fenlei.text.lexicon import Lexicon


def main(params: Params) -> None:
    RUN_SETTINGS.mkdir(parents=True, exist_ok=True)
    for run in params.listed_runs():
        settings, stop_words = params.settings_for(run.variant, run.corpus), []
        if settings.clean.stop_words and not params.clean.stop_words:
            file = stop_words_file(Path(params.data_folder), settings.clean.stop_words)
            stop_words = Lexicon.from_files(None, file, settings.clean).stop_words
        write_json(
            run_settings_file(run),
            {
                "settings": find_model(run.model).own_settings(settings),
                "runtime": settings.model_dump(include={"processes", "compile"}, exclude_defaults=True),
                "added_stop_words": stop_words,
                "reading": params.corpora[run.corpus].lasting().model_dump(exclude_defaults=True),
            },
        )


if __name__ == "__main__":
    run_stage(main)
