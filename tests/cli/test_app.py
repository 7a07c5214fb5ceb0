import json
import shutil
import subprocess
import sys

from support import ROOT
from typer.testing import CliRunner

from fenlei.cli.app import app
from fenlei.config.params import load_params


def without(libraries, *arguments):
    code = (
        f"import sys; sys.modules.update(dict.fromkeys({libraries})); from fenlei.cli.app import app; app()"
    )
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)


def test_preset_rewrites_the_params_file_here(tmp_path, monkeypatch):
    shutil.copy(ROOT / "params.yaml", tmp_path)
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(app, ["preset", "public"])
    assert (result.exit_code, result.stdout) == (0, "")
    assert "toutiao" in load_params().runs.pinyin_gan


def test_mistakes_get_one_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, cause in (("tiny", "pinyin_ablation, public, sample"), ("sample", "params.yaml")):
        result = CliRunner().invoke(app, ["preset", name])
        assert result.exit_code == 1
        assert cause in result.stderr
        assert result.stderr.count("\n") == 1


def test_the_command_starts_without_the_heavy_libraries():
    done = without(["torch", "pandas", "jieba"], "--help")
    assert (done.returncode, "predict" in done.stdout) == (0, True)


def test_inspect_needs_no_extra_and_the_other_commands_name_theirs(tmp_path):
    file, stored = ROOT / "data" / "sample" / "titles.csv", ROOT / "tests/classifier/stored/format2/svm"
    extras = ["torch", "transformers", "sklearn", "dvc", "uvicorn", "onnx"]
    assert json.loads(without(extras, "inspect", file, "--json").stdout)["rows"] == 610
    for arguments, extra in (
        (["train", file, "--out"], "train"),
        (["predict", stored], "train"),
        (["export", stored, "--out"], "export"),
        (["serve"], "serve"),
        (["init"], "pipeline"),
    ):
        done = without(extras, *arguments, tmp_path / "new")
        assert (done.returncode, done.stderr.count("\n")) == (1, 1)
        assert f"fenlei[{extra}]" in done.stderr


def test_word2vec_without_gensim_says_how_to_build_it(tmp_path):
    file = ROOT / "data" / "sample" / "titles.csv"
    done = without(["gensim"], "train", file, "--model", "textcnn", "--out", tmp_path / "new")
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert done.stderr.endswith("run python -m fenlei.install_gensim\n")
