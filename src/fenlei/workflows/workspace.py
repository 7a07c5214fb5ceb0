"""A git and DVC workspace of the user's own, which runs the project's pipeline on the installed package."""

import compileall
import json
import logging
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from fenlei.config.params import Params, merge, validate
from fenlei.config.presets import add_missing_keys, preset_values, write_values
from fenlei.config.reading import Reading, Task
from fenlei.config.settings import Encoder
from fenlei.corpus.reading.labelled import read_labelled
from fenlei.errors import FenleiError, missing_extra
from fenlei.files import PACKAGE, PROJECT, replacing
from fenlei.text.cleaner import Cleaner
from fenlei.text.lexicon import Lexicon
from fenlei.workflows.defaults import MAIN_MODELS, suited_settings
from fenlei.workflows.inspecting import describe, task_of
from fenlei.workflows.options import nested
from fenlei.workflows.preparing import clean_and_split

log = logging.getLogger(__name__)

_COPIED = ("params.yaml", ".gitignore", ".dvcignore", ".dvc/config", ".dvc/.gitignore")
# The pipeline's outputs too, since DVC deletes those before it runs a stage.
_CLAIMED = (
    *("dvc.yaml", "dvc.lock", "params.yaml", "stages", "data", "metrics", "plots", "models", "reports"),
    *(".gitignore", ".dvcignore", ".dvc", ".git"),
)
_SAMPLE, _OWN = "data/sample", "data/own"
_BASELINES: dict[Task, tuple[str, ...]] = {
    "short": ("svm", "textcnn", "bert"),
    "document": ("svm", "textcnn", "han"),
    "dialogue": ("svm", "textcnn"),
}
_ABLATIONS: dict[Task, str] = {
    "short": "ablations",
    "document": "ablations_hman",
    "dialogue": "ablations_hcnngru",
}


def init(
    folder: str | Path,
    data: str | Path | None = None,
    *,
    task: str | None = None,
    settings: Mapping[str, Any] | None = None,
    refresh: bool = False,
    **reading: Any,
) -> Path:
    """Make a workspace for a file, or for the sample. `refresh` brings one up to this installation."""
    folder = Path(folder)
    if not find_spec("dvc"):
        raise missing_extra("dvc")
    if not shutil.which("git"):
        raise FenleiError("a workspace needs git, which is not installed")
    if refresh:
        if data or settings:
            raise FenleiError("--refresh keeps the data and the settings. Change those in params.yaml")
        _refresh(folder)
        return folder
    if taken := [name for name in _CLAIMED if (folder / name).exists()]:
        raise FenleiError(
            f"{folder} already has {taken[0]}, so it is left alone. Choose another folder, or update a "
            "workspace with --refresh"
        )
    chosen = nested(settings or {})
    if unknown := [key for key in chosen if key not in Params.model_fields]:
        raise FenleiError(f"{unknown[0]}: unknown key. A model's keys are named as in hman.epochs")
    encoder = Path(validate(Encoder, chosen.get("encoder", {}), "encoder").name)
    if encoder.is_dir():  # the stages run in the workspace
        chosen = merge(chosen, {"encoder": {"name": str(encoder.resolve())}})
    values = (
        _values_for(Path(data), validate(Reading, reading), task, chosen)
        if data
        else merge(preset_values("sample"), chosen)
    )
    is_new = not folder.exists()
    try:
        _create(folder, Path(data) if data else None, values)
    except BaseException:
        for path in [folder] if is_new else [folder / name for name in _CLAIMED]:
            shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink(missing_ok=True)
        raise
    return folder


def _values_for(data: Path, reading: Reading, told: str | None, chosen: dict[str, Any]) -> dict[str, Any]:
    """The parameters that `fenlei train` would take for this file, with the task's baselines."""
    file = read_labelled(data, reading)
    log.info("%s", describe(file, told))
    task, name = task_of(file, told), re.sub(r"\W+", "_", data.resolve().stem).strip("_") or "corpus"
    main, sample = MAIN_MODELS[task], preset_values("sample")
    common = validate(Params, {key: chosen[key] for key in ("clean", "split") if key in chosen})
    table = clean_and_split(file.table, Cleaner(common.clean, Lexicon()), common.split, str(data))
    values: dict[str, Any] = Params().model_dump(exclude={"variants"}) | {
        "data_folder": _OWN,
        "corpora": {
            name: {"file": data.resolve().name, **file.found_reading().model_dump(exclude_defaults=True)}
        },
        "baselines": [f"{name}/{model}" for model in _BASELINES[task]],
        "blends": [f"{name}/{main}"],
        **{key: {"corpora": [], "variants": sample[key]["variants"]} for key in _ABLATIONS.values()},
    }
    values["runs"][main] = [name]
    log.info("for the ablation table too, set %s.corpora to [%s] in params.yaml", _ABLATIONS[task], name)
    return merge(values, suited_settings(table[table["split"] == "train"], [main, *_BASELINES[task]], chosen))


def _create(folder: Path, data: Path | None, values: dict[str, Any]) -> None:
    if data and folder.resolve().is_relative_to(data.resolve()):
        raise FenleiError(f"{folder} is inside {data}. Choose a folder outside the data")
    (folder / ".dvc").mkdir(parents=True)
    for name in _COPIED:
        shutil.copyfile(PROJECT / name, folder / name)
    write_values(values, folder / "params.yaml")
    _write_pipeline(folder)
    _run(folder, "git", "init")
    if data:
        (folder / _OWN).mkdir(parents=True)
        (shutil.copytree if data.is_dir() else shutil.copyfile)(data, folder / _OWN / data.resolve().name)
        # DVC holds the data, so that pushing the git repository publishes no text.
        _run(folder, sys.executable, "-m", "dvc", "add", _OWN)
    else:
        shutil.copytree(PROJECT / _SAMPLE, folder / _SAMPLE, copy_function=shutil.copyfile)
    _run(folder, "git", "add", "--", *_COPIED, "dvc.yaml", "stages", "data")
    # `dvc exp run` needs a first commit, and git may not know who the user is.
    author = ("-c", "user.name=fenlei", "-c", "user.email=fenlei@localhost", "-c", "commit.gpgsign=false")
    _run(folder, "git", *author, "commit", "--message", "Start a fenlei workspace")


def _refresh(folder: Path) -> None:
    if not (folder / "stages").is_dir() or not (folder / ".git").exists() or folder.samefile(PROJECT):
        raise FenleiError(f"{folder} is not a workspace that `fenlei init` made")
    if _run(folder, "git", "status", "--porcelain", "--", "dvc.yaml", "stages"):
        raise FenleiError(
            f"{folder}: commit your changes to dvc.yaml and stages first, since they are replaced"
        )
    add_missing_keys(folder / "params.yaml")
    _write_pipeline(folder)


def _write_pipeline(folder: Path) -> None:
    (folder / "stages").mkdir(exist_ok=True)
    for script in (PROJECT / "stages").glob("*.py"):
        with replacing(folder / "stages" / script.name) as draft:
            shutil.copyfile(script, draft)
    pipeline = (PROJECT / "dvc.yaml").read_text(encoding="utf-8")
    for name, value in {
        "src": PACKAGE.as_posix(),
        "python": shlex.quote(Path(sys.executable).as_posix()),
    }.items():
        line = f"  - {name}: {json.dumps(value, ensure_ascii=False)}"
        pipeline = re.sub(f"(?m)^  - {name}: .*", line.replace("\\", r"\\"), pipeline, count=1)
    with replacing(folder / "dvc.yaml") as draft:
        draft.write_text(pipeline, encoding="utf-8")
    # .dvcignore does not reach outside the workspace, so bytecode written later would look like a change.
    compileall.compile_dir(PACKAGE, quiet=2)


def _run(folder: Path, *command: str) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise FenleiError(f"`{shlex.join(command)}` failed in {folder}: {done.stderr.strip()}")
    return done.stdout
