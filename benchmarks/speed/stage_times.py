"""Running the pipeline's own stage scripts on one file, without DVC."""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from harness import Figures, watch
from material import ROOT

DATA_STAGES = ["ingest titles", "clean titles", "pinyinize titles", "split titles"]


def run_stages(file: Path, stages: list[str], **params: Any) -> Figures:
    """Each of `stages` is a script's name and its arguments. The corpus is called titles."""
    params |= {"data_folder": str(file.parent), "corpora": {"titles": {"file": file.name}}}
    figures = {}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "params.yaml").write_text(json.dumps(params))
        for stage in stages:
            script, *arguments = stage.split()
            figures[stage] = watch(
                [sys.executable, str(ROOT / "stages" / f"{script}.py"), *arguments], cwd=folder
            )
    return {"stages": figures}
