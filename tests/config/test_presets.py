import re
import shutil

import pytest
import yaml
from support import ROOT

from fenlei.config.params import Params, load_params
from fenlei.config.presets import PRESETS, apply_preset, preset_values
from fenlei.corpus.catalogue import CATALOGUE
from fenlei.errors import FenleiError


@pytest.fixture
def params_file(tmp_path):
    return shutil.copy(ROOT / "params.yaml", tmp_path / "params.yaml")


def comments(path):
    return re.findall(r"# .*", path.read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_keeps_every_comment_and_names_real_corpora(name, params_file):
    apply_preset(name, params_file)
    assert comments(params_file) == comments(ROOT / "params.yaml")
    params = load_params(params_file)
    for corpus, entry in params.corpora.items():
        assert (ROOT / params.data_folder / entry.file).is_file() if entry.file else corpus in CATALOGUE
        assert not corpus.startswith("baike")


def test_nothing_of_one_preset_outlives_the_next(params_file):
    for name in ("paper", "baselines", "ablations", "defaults", "public", "sample"):
        apply_preset(name, params_file)
        assert comments(params_file) == comments(ROOT / "params.yaml")
        written = load_params(params_file)
        assert written == Params.model_validate(preset_values(name) | {"variants": written.variants})


def test_params_yaml_has_every_key_with_a_comment():
    text = (ROOT / "params.yaml").read_text(encoding="utf-8")
    written = yaml.safe_load(text)
    for key, value in Params().model_dump().items():
        assert key in written
        if isinstance(value, dict) and value:
            assert set(written[key]) == set(value)
    assert not re.findall(r"(?m)^ *\w+: [^{#\n]+$", text)


def test_the_paper_preset_has_the_papers_settings(params_file):
    apply_preset("paper", params_file)
    params = load_params(params_file)
    encoder, gan, hman, dialogue = params.encoder, params.pinyin_gan, params.hman, params.hcnngru
    assert params.device == "cuda"
    assert (encoder.layers, encoder.max_length, encoder.learning_rate) == (12, 32, 3e-5)
    assert (gan.epochs, gan.patience, gan.batch_size, gan.learning_rate, gan.typo_rate) == (
        10,
        3,
        32,
        1e-4,
        0,
    )
    assert (gan.generators, gan.generator_share, params.sampler.easy_ratio) == (5, 1, 0.3)
    assert (hman.embedding_size, hman.hidden_size, hman.learning_rate, hman.local_weight) == (
        200,
        50,
        1e-3,
        0.2,
    )
    assert (dialogue.hidden_size, dialogue.max_length, dialogue.epochs, dialogue.dropout) == (
        201,
        60,
        60,
        0.5,
    )
    assert (gan.respell, gan.pooled_layers, gan.focal_gamma, params.decisions.thresholds) == (
        False,
        5,
        2,
        "common",
    )
    assert (hman.word_encoder, hman.residual, hman.sampled_share, hman.sampled_sentences) == (
        None,
        False,
        1,
        0,
    )
    assert params.corpora["toutiao_multilabel_full"].max_rows == 520_000
    assert (params.split_for("fudan_as_published").dev, params.split_for("toutiao_full").test) == (0.09, 0.1)


def test_a_file_that_a_preset_cannot_mend_is_left_alone(params_file):
    params_file.write_bytes(before := params_file.read_bytes() + b"colour: red\n")
    with pytest.raises(FenleiError, match="colour: unknown key"):
        apply_preset("public", params_file)
    assert params_file.read_bytes() == before
