"""`fenlei init`, from the wheel's files and not the checkout's."""

import os
import subprocess
import sys
import zipfile

import pytest
import yaml
from support import ROOT, as_frame, command, dialogues, texts

import fenlei
from fenlei.config.params import load_params
from fenlei.files import read_json


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel, built from the source distribution and unpacked."""
    folder = tmp_path_factory.mktemp("wheel") / "site packages"
    build = [sys.executable, "-m", "hatchling", "build", "-d", folder, "-t"]
    subprocess.run([*build, "sdist"], cwd=ROOT, check=True)
    subprocess.run(["tar", "xf", next(folder.glob("*.tar.gz"))], cwd=folder, check=True)
    subprocess.run([*build, "wheel"], cwd=next(folder.glob("fenlei-*/")), check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder)
    return folder


def run(folder, *arguments, site=""):
    environment = os.environ | {"PYTHONPATH": str(site)}
    done = subprocess.run(
        list(map(str, arguments)), cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_wheel_carries_the_projects_own_files(installed):
    carried = [path for path in (installed / "fenlei" / "project").rglob("*") if path.is_file()]
    names = {path.relative_to(installed / "fenlei" / "project").as_posix(): path for path in carried}
    assert {"dvc.yaml", "params.yaml", "stages/train.py", "data/sample/titles.csv", ".dvc/config"} <= set(
        names
    )
    assert all(path.read_bytes() == (ROOT / name).read_bytes() for name, path in names.items())


def test_a_workspace_gives_the_tables_for_a_users_file(installed, tiny_bert, tmp_path):
    as_frame(dialogues()).rename(columns={"内容": "原话"}).to_excel(tmp_path / "客服 记录.xlsx", index=False)
    init = ["init", "work", "--data", "客服 记录.xlsx", "--set", f"encoder.name={tiny_bert}"]
    init += ["--set", "hcnngru.epochs=2", "--set", "baselines=[客服_记录/svm]"]
    run(tmp_path, sys.executable, "-c", "from fenlei.cli.app import app; app()", *init, site=installed)
    work, dvc = tmp_path / "work", [sys.executable, "-m", "dvc"]
    assert yaml.safe_load((work / "dvc.yaml").read_text())["vars"][0] == {"src": str(installed / "fenlei")}
    assert run(work, "git", "ls-files", "data").split() == ["data/.gitignore", "data/own.dvc"]

    run(work, *dvc, "repro", site=installed)
    assert list(read_json(work / "metrics" / "summary.json")["客服_记录"]) == [
        "hcnngru",
        "hcnngru+svm",
        "svm",
    ]
    assert (work / "reports" / "report.html").is_file()
    assert fenlei.load(work / "models" / "客服_记录" / "svm" / "seed0").reading.text == ["原话"]
    assert "up to date" in run(work, *dvc, "status")
    with (installed / "fenlei" / "models" / "linear.py").open("a") as source:
        source.write("# upgraded\n")
    assert "train_baseline" in run(work, *dvc, "status")


def test_without_data_the_workspace_has_the_sample(tmp_path):
    command("init", tmp_path / "work")
    assert (tmp_path / "work" / "params.yaml").read_bytes() == (ROOT / "params.yaml").read_bytes()
    assert (tmp_path / "work" / "data" / "sample" / "titles.csv").is_file()
    assert run(tmp_path / "work", "git", "status", "--porcelain") == ""


def test_a_users_file_gets_the_settings_for_real_data(tmp_path):
    as_frame(texts()).to_csv(tmp_path / "2026.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("fenlei.workflows.defaults.encoder_size", lambda name: (12, 512))
        fenlei.init(tmp_path, tmp_path / "2026.csv")
    params = load_params(tmp_path / "params.yaml")
    assert (params.runs.pinyin_gan, params.encoder.layers, params.clean.user_dictionary) == (
        ["2026"],
        12,
        None,
    )
    assert "# for short texts" in (tmp_path / "params.yaml").read_text()


def test_nothing_of_the_users_is_overwritten_and_a_failure_leaves_nothing(tmp_path):
    (tmp_path / "reports").mkdir()
    assert "already has reports" in command("init", tmp_path, code=1).stderr
    assert (
        "encoder.layer: unknown key"
        in command("init", tmp_path / "a", "--set", "encoder.layer=1", code=1).stderr
    )
    command("init", tmp_path / "reports", "--set", "encoder.layer=1", code=1)
    assert list(tmp_path.rglob("*")) == [tmp_path / "reports"]


def test_refresh_renews_the_pipeline_and_keeps_the_settings(tmp_path):
    work = fenlei.init(tmp_path / "work", settings={"encoder.layers": 4})
    fresh, params = (work / "dvc.yaml").read_bytes(), yaml.safe_load((work / "params.yaml").read_text())
    del params["statistics"], params["hman"]["max_words"]
    (work / "params.yaml").write_text(yaml.safe_dump(params))
    (work / "dvc.yaml").write_text("stages: {}\n")
    assert "commit your changes" in command("init", work, "--refresh", code=1).stderr
    run(work, "git", "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-am", "older")
    command("init", work, "--refresh")
    params = yaml.safe_load((work / "params.yaml").read_text())
    assert (params["encoder"]["layers"], params["hman"]["max_words"], params["statistics"]["resamples"]) == (
        4,
        40,
        2000,
    )
    assert (work / "dvc.yaml").read_bytes() == fresh
