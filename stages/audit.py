"""Count each corpus's repeats, leaks, labels and lengths. It needs no trained model."""

from functools import partial
from pathlib import Path

from common import run_stage

from fenlei.config.layout import row_counts_file, stage_folder
from fenlei.config.params import Params, Run
from fenlei.corpus.table import read_table
from fenlei.evaluation.audit import Cuts, audit_corpus
from fenlei.files import read_json, write_json
from fenlei.models.registry import find_model
from fenlei.text.cleaner import Cleaner
from fenlei.text.lexicon import Lexicon


def main(params: Params) -> None:
    audits = {}
    for corpus in params.corpora:
        stages = (read_json(row_counts_file(stage, corpus)) for stage in ("ingest", "clean", "split"))
        dropped = {reason: count for counts in stages for reason, count in counts["dropped"].items()}
        runs = (run for run in params.listed_runs() if run.corpus == corpus and run.name == run.model)
        table = read_table(stage_folder("split", corpus) / "examples.parquet")
        audits[corpus] = audit_corpus(table, dropped, {run.name: cuts_of(run, params) for run in runs})
    write_json(Path("metrics/audit.json"), audits)


def cuts_of(run: Run, params: Params) -> Cuts:
    model, settings = find_model(run.model), params.settings_for(corpus=run.corpus)
    cleaner = Cleaner(settings.clean, Lexicon.load(stage_folder("clean", run.corpus) / "lexicon.json"))
    return partial(model.featurizer.cuts, settings=settings, own=model.own(settings), cleaner=cleaner)


if __name__ == "__main__":
    run_stage(main)
