import shutil
import subprocess
import sys

from support import ROOT
from typer.testing import CliRunner

from fenlei.cli.app import app
from fenlei.config.params import load_params


def test_preset_rewrites_the_params_file_here(tmp_path, monkeypatch):
    shutil.copy(ROOT / "params.yaml", tmp_path)
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(app, ["preset", "public"])
    assert (result.exit_code, result.stdout) == (0, "")
    assert "toutiao" in load_params().runs.pinyin_gan


def test_mistakes_get_one_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, cause in (("tiny", "paper, public, sample"), ("sample", "params.yaml")):
        result = CliRunner().invoke(app, ["preset", name])
        assert result.exit_code == 1
        assert cause in result.stderr
        assert result.stderr.count("\n") == 1


def test_the_command_starts_without_the_heavy_libraries():
    code = "import sys, fenlei.cli.app; print({'torch', 'pandas', 'jieba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
