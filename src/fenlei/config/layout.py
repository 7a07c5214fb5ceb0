"""Where the pipeline keeps its files. dvc.yaml names the same paths."""

from pathlib import Path

from fenlei.config.params import Run

RUN_SETTINGS = Path("data", "run_settings")


def stage_folder(stage: str, corpus: str) -> Path:
    return Path("data", stage, corpus)


def run_settings_file(run: Run) -> Path:
    return RUN_SETTINGS / run.corpus / f"{run.name}.json"


def scores_folder(run: Run, seed: int) -> Path:
    return Path("data", "scores", run.corpus, run.name, f"seed{seed}")


def row_counts_file(stage: str, corpus: str) -> Path:
    return Path("metrics", "rows", corpus, f"{stage}.json")


def model_folder(run: Run, seed: int) -> Path:
    return Path("models", run.corpus, run.name, f"seed{seed}")
