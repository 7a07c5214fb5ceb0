"""The real dvc.yaml and stages, on toy corpora and a tiny BERT."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import grimp
import pytest
import torch
import yaml
from dvc.repo import Repo
from support import ROOT, TINY, as_frame, dialogues, texts

import fenlei
from fenlei.config.params import load_params, merge
from fenlei.config.presets import PRESETS, apply_preset, preset_values
from fenlei.corpus.table import read_table
from fenlei.files import read_json

ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    **{
        f"GIT_{role}_{field}": "test@example.com"
        for role in ("AUTHOR", "COMMITTER")
        for field in ("NAME", "EMAIL")
    },
}
METRICS = ["micro_f1", "macro_f1", "tail_f1", "accuracy", "typo_f1"]
UNTRAINING = {"run_settings", "evaluate", "audit", "report"}


def run(folder, command, succeeds=True):
    done = subprocess.run(command.split(), cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done.stdout + done.stderr


def stages_run(output):
    return set(re.findall(r"Running stage '(.+)'", output))


def copy_project(folder):
    for name in ("src/fenlei", "stages", "data/sample"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    (folder / ".dvc").mkdir()
    for name in ("dvc.yaml", "params.yaml", ".gitignore", ".dvcignore", ".dvc/config", ".dvc/.gitignore"):
        shutil.copy(ROOT / name, folder / name)
    run(folder, "git init")
    return folder


@pytest.fixture(scope="module")
def project(tmp_path_factory, tiny_bert):
    folder = copy_project(tmp_path_factory.mktemp("project"))
    for name, table in {"titles": texts(multi_label=True), "chats": dialogues()}.items():
        columns = ["text", "labels"] + ["session", "speaker"] * (name == "chats")
        table["labels"] = ["|".join(labels or ()) for labels in table["labels"]]
        table[columns].to_csv(folder / "data" / "sample" / f"{name}.csv", index=False)
    params = merge(preset_values("sample"), merge(TINY, {"encoder": {"name": str(tiny_bert)}})) | {
        "corpora": {"titles": {"file": "titles.csv"}, "chats": {"file": "chats.csv"}},
        "runs": {"pinyin_gan": ["titles"], "hman": ["titles"], "hcnngru": ["chats"]},
        "baselines": ["titles/svm", "chats/bert_context"],
        "blends": ["titles/hman"],
        "ablations": {"corpora": ["titles"], "variants": ["short"]},
        "ablations_hman": {"corpora": ["titles"], "variants": ["stopped"]},
        "ablations_hcnngru": {"corpora": [], "variants": []},
        "variants": {
            "short": {"encoder": {"max_length": 6}},
            "stopped": {"model": "hman", "clean": {"stop_words": "stop.txt"}},
        },
    }
    (folder / "data" / "sample" / "stop.txt").write_text("足球\n股票\n芯片\n", encoding="utf-8")
    (folder / "params.yaml").write_text(yaml.safe_dump(params))
    for command in ("dvc repro", "git add .", "git commit -m baseline"):
        run(folder, command)
    return folder


@pytest.fixture
def edited(project):
    """The finished project, put back as it was after the test."""
    yield project
    for command in ("git checkout .", "dvc checkout --force"):
        run(project, command)


def changed_stages(folder):
    with Repo(str(folder)) as repo:
        return {name.split(":")[-1] for name in repo.status()}


def test_the_tables_have_their_documented_shape(project):
    summary, dev, ablation = (
        read_json(project / "metrics" / f"{name}.json") for name in ("summary", "dev", "ablation")
    )
    assert {corpus: list(models) for corpus, models in summary.items()} == {
        "titles": ["pinyin_gan", "hman", "hman+svm", "svm"],
        "chats": ["hcnngru", "bert_context"],
    }
    assert list(summary["chats"]["hcnngru"]) == METRICS
    assert list(dev["chats"]["hcnngru"]) == [*METRICS, "loss"]
    assert ablation["titles"]["pinyin_gan"] == summary["titles"]["pinyin_gan"] != ablation["titles"]["short"]
    assert all(0 <= value == round(value, 4) <= 1 for value in summary["titles"]["hman"].values())


@pytest.mark.parametrize(
    ("corpus", "model"),
    [
        ("titles", "pinyin_gan"),
        ("titles", "hman"),
        ("titles", "svm"),
        ("titles", "hman+svm"),
        ("chats", "hcnngru"),
        ("chats", "bert_context"),
    ],
)
def test_evaluate_gives_the_pipelines_own_figures(project, corpus, model, tmp_path):
    expected = read_json(project / "metrics" / "summary.json")[corpus][model]
    split = project / "data" / "split" / corpus / "examples.parquet"
    as_frame(read_table(split).query("split == 'test'")).to_csv(tmp_path / "test.csv", index=False)
    for file in (split, tmp_path / "test.csv"):
        assert (
            expected.items() <= fenlei.evaluate(project / "models" / corpus / model / "seed0", file).items()
        )


def test_git_gets_metrics_and_plots_but_no_corpus_text_or_weights(project):
    tracked = run(project, "git ls-files data models metrics plots reports").split()
    assert {"metrics/summary.json", "metrics/per_label.json", "plots/titles/ablation.png"} <= set(tracked)
    assert all(name.startswith(("data/sample/", "metrics/", "plots/")) for name in tracked)


def test_a_second_run_does_nothing(project):
    assert stages_run(run(project, "dvc repro")) == set()


def test_plots_show(project):
    run(project, "dvc plots show")
    page = (project / "dvc_plots" / "index.html").read_text(encoding="utf-8")
    assert "hman_confusion.png" in page
    assert "dev_micro_f1" in page


def test_a_sampler_experiment_retrains_only_the_gan_and_shows_in_the_diff(edited):
    output = run(edited, "dvc exp run -S sampler.easy_ratio=0.5")
    assert stages_run(output) - UNTRAINING == {"train_pinyin_gan@titles-0", "ablate@titles-short-0"}
    diff = run(edited, "dvc metrics diff --md")
    assert re.search(r"\| metrics/dev.json +\| titles.pinyin_gan.loss +\|", diff)
    assert "hman" not in diff


@pytest.mark.parametrize(
    ("change", "stages"),
    [
        ("+corpora.titles.settings.svm.min_count=2", {"train_baseline@titles/svm-0"}),
        ("bert.epochs=1", {"train_baseline@chats/bert_context-0"}),
    ],
)
def test_a_baselines_setting_retrains_it_alone(edited, change, stages):
    rerun = stages_run(run(edited, f"dvc exp run -S {change}"))
    assert {stage for stage in rerun if stage.startswith(("train", "ablate"))} == stages


def test_a_parameter_trains_the_pipelines_networks_in_two_processes(edited):
    params = yaml.safe_load((edited / "params.yaml").read_text())
    (edited / "params.yaml").write_text(yaml.safe_dump(params | {"processes": 2}))
    run(edited, "dvc repro train_hcnngru")
    assert "2 processes" in read_json(edited / "data/scores/chats/hcnngru/seed0/run.json")["hardware"]


def test_a_variant_with_stop_words_loses_them_and_the_full_model_keeps_them(project):
    full, stopped = (
        fenlei.load(project / "models" / "titles" / name / "seed0") for name in ("hman", "stopped")
    )
    assert ("足球" in full.featurizer.vocabulary, "足球" in stopped.featurizer.vocabulary) == (True, False)
    assert stopped.cleaner.clean("我们的足球教练") == "我们的教练"


def test_a_clone_pulls_the_outputs_from_a_remote_and_has_nothing_to_run(edited, tmp_path):
    run(edited, f"dvc remote add --default shared {tmp_path / 'remote'}")
    run(edited, "dvc push")
    run(tmp_path, f"git clone {edited} clone")
    clone = tmp_path / "clone"
    shutil.copy(edited / ".dvc" / "config", clone / ".dvc" / "config")
    run(clone, "dvc pull")
    assert changed_stages(clone) == set()
    assert (clone / "reports/report.html").read_bytes() == (edited / "reports/report.html").read_bytes()
    assert fenlei.load(clone / "models/titles/svm/seed0").predict(["足球比赛"]) == [["体育"]]


@pytest.mark.parametrize(
    ("path", "stages"),
    [
        ("cli/app.py", set()),
        ("workflows/predicting.py", set()),
        ("config/presets/paper.yaml", set()),
        ("evaluation/metrics.py", {"evaluate", "audit", "report"}),
        ("report/formats.py", {"report"}),
    ],
)
def test_editing_code_that_training_does_not_use_retrains_nothing(edited, path, stages):
    with (edited / "src" / "fenlei" / path).open("a") as source:
        source.write("# edited\n")
    assert changed_stages(edited) == stages


def test_a_stale_run_stays_out_of_the_tables(edited):
    params = yaml.safe_load((edited / "params.yaml").read_text())
    (edited / "params.yaml").write_text(yaml.safe_dump(params | {"baselines": [], "blends": []}))
    assert stages_run(run(edited, "dvc repro")) == UNTRAINING
    assert list(read_json(edited / "metrics" / "summary.json")["titles"]) == ["pinyin_gan", "hman"]


def test_an_unknown_key_stops_the_first_stage(tmp_path):
    with (copy_project(tmp_path) / "params.yaml").open("a") as params:
        params.write("  hiden_size: 3\n")
    output = run(tmp_path, "dvc repro", succeeds=False)
    assert "knn.hiden_size: unknown key" in output
    assert "Traceback" not in output
    assert len(stages_run(output)) == 1


def test_a_misspelt_baseline_stops_the_first_stage(tmp_path):
    path = copy_project(tmp_path) / "params.yaml"
    path.write_bytes(path.read_bytes().replace(b"sample_documents/svm", b"sample_documents/svmm"))
    output = run(tmp_path, "dvc repro", succeeds=False)
    assert "baselines: there is no model 'svmm'" in output
    assert len(stages_run(output)) == 1


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_the_paper_preset_fails_at_once_without_a_gpu(tmp_path):
    apply_preset("paper", copy_project(tmp_path) / "params.yaml")
    output = run(tmp_path, "dvc repro", succeeds=False)
    assert "device: cuda" in output
    assert len(stages_run(output)) == 1


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_gives_a_pipeline_whose_runs_all_reach_evaluate(preset, tmp_path):
    apply_preset(preset, copy_project(tmp_path) / "params.yaml")
    params = load_params(tmp_path / "params.yaml")
    with Repo(str(tmp_path)) as repo:
        graph = repo.index.graph
        stages = {stage.name: stage for stage in graph}
        assert len(list(graph.successors(stages["evaluate"]))) == len(params.listed_runs()) * len(
            params.seeds
        )
        assert not any(stage.name.startswith("train") for stage in graph.successors(stages["audit"]))
        assert len(stages) == 4 * len(params.corpora) + len(params.listed_runs()) * len(params.seeds) + 4
        for stage in stages.values():
            for dependency in stage.params:
                assert set(dependency.read_params(flatten=False)) >= {
                    key.split(".")[0] for key in dependency.params
                }


def test_the_manuals_recipe_for_ones_own_corpus_gives_a_pipeline(tmp_path):
    apply_preset("public", copy_project(tmp_path) / "params.yaml")
    recipe = re.search(r"(?s)```yaml\n(.*?)```", (ROOT / "docs" / "corpora.md").read_text(encoding="utf-8"))[
        1
    ]
    params = yaml.safe_load((tmp_path / "params.yaml").read_text(encoding="utf-8")) | yaml.safe_load(recipe)
    (tmp_path / "params.yaml").write_text(yaml.safe_dump(params))
    assert [run.name for run in load_params(tmp_path / "params.yaml").listed_runs()] == ["pinyin_gan", "svm"]
    with Repo(str(tmp_path)) as repo:
        assert "train_baseline@tickets/svm-0" in {stage.name for stage in repo.index.stages}


def test_a_stage_depends_on_the_code_that_it_imports():
    # These check values or report errors, and decide no output.
    plumbing = {"fenlei", "fenlei.errors", "fenlei.files", "fenlei.limits", "fenlei.config"} | {
        f"fenlei.config.{name}"
        for name in ("params", "settings", "sections", "baselines", "layout", "reading", "consistency")
    }
    graph = grimp.build_graph("fenlei", cache_dir=None, exclude_type_checking_imports=True)
    for name, stage in yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"].items():
        stage = stage.get("do", stage)
        script = (ROOT / stage["cmd"].split()[1]).read_text(encoding="utf-8")
        listed = [
            dep.replace("${src}", "fenlei").removesuffix(".py").replace("/", ".") for dep in stage["deps"]
        ]
        imported = set(re.findall(r"from (fenlei\S*) import", script)) - plumbing
        modules = imported.union(*map(graph.find_upstream_modules, imported)) - plumbing
        assert {module for module in modules if not module.startswith(tuple(listed))} == set(), name
