"""Train one model, or one variant of it, on one corpus with one seed."""

from pathlib import Path

from common import run_stage, scores_folder, stage_folder

from fenlei.classifier.runs import train_and_score
from fenlei.config.params import Params, Run
from fenlei.corpus.table import read_table
from fenlei.models.registry import find_model
from fenlei.text.lexicon import Lexicon


def main(params: Params, model: str, corpus: str, seed: str, variant: str | None = None) -> None:
    run = Run(corpus, model, variant)
    settings = params.settings_for(variant)
    table = read_table(stage_folder("split", corpus) / "examples.parquet")
    # A variant with another encoder or reading makes its own tokens.
    if "encoder" in find_model(model).sections and (settings.encoder, settings.pinyin) == (
        params.encoder,
        params.pinyin,
    ):
        table = table.join(read_table(stage_folder("split", corpus) / "tokens.parquet"))
    lexicon = Lexicon.load(stage_folder("clean", corpus) / "lexicon.json")
    folder = Path("models", corpus, run.name, f"seed{seed}")
    scores = train_and_score(table, model, settings, lexicon, int(seed), folder, Path(".resume"))
    scores.save(scores_folder(run, int(seed)))


if __name__ == "__main__":
    run_stage(main)
