"""The manual's examples for one's own data, as they stand but for a tiny BERT and few epochs."""

import re
import shlex
import shutil

import pandas as pd
import pytest
from support import ROOT, as_frame, command, json_lines, texts


def blocks(page, start, end, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"(?s)```{language}\n(.*?)```", text[text.index(start) : text.index(end)])


def run_lines(script):
    outputs = {}
    for line in script.splitlines():
        words, stdin = shlex.split(line, comments=True), None
        if words[0] == "echo":
            stdin, words = words[1], words[3:]
        assert words[0] == "fenlei"
        outputs[" ".join(words[1:3])] = command(*words[1:], stdin=stdin).stdout
    return outputs


@pytest.fixture(autouse=True)
def quick_folder(tmp_path, tiny_bert, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "data" / "sample", "data/sample")
    shutil.copytree(tiny_bert, "google-bert/bert-base-chinese")  # a folder of that name comes before the hub
    for constant in ("_STEPS_FOR_BERT", "_STEPS_FROM_SCRATCH", "_WORD2VEC_CHARACTERS"):
        monkeypatch.setattr(f"fenlei.workflows.defaults.{constant}", 1)


def test_the_readme_takes_each_task_from_a_file_to_predictions(capsys):
    section = ("README.md", "## Your own data", "## The pipeline")
    outputs = run_lines("".join(blocks(*section, "sh")))
    predictions = pd.read_excel("predictions.xlsx", engine="openpyxl")
    assert (len(predictions), predictions["predicted_labels"].isna().sum()) == (610, 0)
    assert "农业" in outputs["explain documents"]
    (answer,) = json_lines(outputs["predict intents"])
    assert (len(answer["labels"]), "开发票" in answer["scores"]) == (1, True)
    exec(blocks(*section, "python")[0])
    assert "汽车" in capsys.readouterr().out.splitlines()[0]


def test_the_deployment_guides_examples_run(capsys, monkeypatch):
    monkeypatch.setattr("fenlei.deploy.distilling._ENOUGH_ROWS", 1)
    monkeypatch.setattr("fenlei.deploy.serving._run_until_told", lambda server, listener: None)
    for name in ("工单", "新工单", "历史工单"):
        as_frame(texts(60)).to_excel(f"{name}.xlsx", index=False)
    command("train", "工单.xlsx", "--out", "model", "--model", "svm")
    section = ("docs/deployment.md", "# Deployment", "runs the server until")
    outputs = run_lines(blocks(*section, "sh")[0].replace("serve small", "serve small --port 0"))
    assert "texts a second" in outputs["distill model"]
    exec(blocks(*section, "python")[0])
    assert "'precision': 'fp32'" in capsys.readouterr().out


@pytest.mark.parametrize(
    "section",
    [
        ("docs/quickstart.zh.md", "## 用自己的数据", "## 运行流水线"),
        ("docs/commands.md", "## From Python", "## Nothing"),
    ],
)
def test_the_other_pages_examples_run(section, capsys):
    for name in ("工单", "新工单", "四月"):
        as_frame(texts(60)).rename(columns={"内容": "标题"}).assign(描述="关注").to_excel(
            f"{name}.xlsx", index=False
        )
    run_lines("".join(blocks(*section, "sh")))
    exec(blocks(*section, "python")[0])
    assert len(pd.read_excel("结果.xlsx", engine="openpyxl")) == 60
    assert capsys.readouterr().out
