import re

import pytest
from support import ROOT

from fenlei.config.params import Params, Run, load_params, validate
from fenlei.errors import FenleiError


def ablating(variant, **values):
    return values | {
        "corpora": {"a": {}},
        "runs": {"pinyin_gan": ["a"]},
        "ablations": {"corpora": ["a"], "variants": ["x"]},
        "variants": {"x": variant},
    }


@pytest.mark.parametrize(
    ("values", "key"),
    [
        ({"sampler": {"easy_rate": 0.3}}, "sampler.easy_rate: unknown key"),
        ({"sampler": {"easy_ratio": 1.5}}, "sampler.easy_ratio"),
        ({"sampler": {"easy_ratio": 0}}, "sampler.easy_ratio"),
        ({"sampler": {"easy_ratio": 0.9, "start_extra": 0.2}}, "sampler.start_extra"),
        ({"encoder": {"layers": 2, "frozen_layers": 3}}, "encoder.frozen_layers"),
        ({"encoder": {"frozen_layers": "third"}}, "encoder.frozen_layers: write a number of layers, or half"),
        ({"hman": {"learning_rate": float("nan")}}, "hman.learning_rate"),
        ({"hman": {"epochs": 0}}, "hman.epochs"),
        ({"hman": {"epochs": True}}, "hman.epochs"),
        ({"device": "gpu"}, "device"),
        ({"seeds": []}, "seeds"),
        ({"seeds": [1, 1]}, "seeds"),
        ({"split": {"dev": 0.5, "test": 0.5}}, "split.dev"),
        ({"runs": {"hman": ["fudan"]}}, "runs.hman: fudan"),
        ({"corpora": {"a; b": {}}}, "corpora.a; b"),
        ({"corpora": {"a": {"split": {"tst": 0.1}}}}, "corpora.a.split.tst"),
        ({"ablations": {"variants": ["x"]}}, "ablations.variants: x"),
        ({"variants": {"x": {"sampler": {"mode": "hard"}}}}, "variants.x.sampler.mode"),
        ({"variants": {"x": {"hman": {"epochs": 1}}}}, "variants.x.hman"),
        ({"variants": {"hman": {}}}, "variants.hman"),
        ({"corpora": {"a": {}}, "baselines": ["a/svm"], "variants": {"svm": {}}}, "variants.svm"),
        ({"variants": {"x": {"model": "svm"}}}, "variants.x.model"),
        ({"variants": {"x": {"model": ["hman"]}}}, "variants.x.model"),
        ({"variants": {"x": {"clean": {"lowercase": False}}}}, "variants.x.clean"),
        ({"baselines": ["svm"]}, "baselines.0: write it as CORPUS/MODEL"),
        ({"baselines": ["fudan/svm"]}, "baselines: fudan"),
        ({"corpora": {"a": {}}, "baselines": ["a/hman"]}, "baselines: hman"),
        ({"corpora": {"a": {"settings": {"svm": {"cost": []}}}}}, "corpora.a.settings.svm.cost"),
        ({"corpora": {"a": {"settings": {"clean": {}}}}}, "corpora.a.settings.clean"),
        ({"corpora": {"a": {}}, "ablations_hman": {"corpora": ["a"]}}, "ablations_hman.corpora: a"),
        ({"variants": {"x": {}}, "ablations_hman": {"variants": ["x"]}}, "x is a variant of pinyin_gan"),
        (ablating({}, statistics={"resamples": 100, "confidence": 0.99}), "statistics.resamples"),
        (ablating({"pinyin_gan": {"generators": 7}}, encoder={"layers": 6}), "7 generators need"),
        (ablating({"clean": {"stop_words": None}}, clean={"stop_words": "hit"}), "already gone"),
    ],
)
def test_a_bad_value_names_its_key(values, key):
    with pytest.raises(FenleiError, match=re.escape(key)):
        validate(Params, values)


def test_a_rate_that_dvc_wrote_as_a_string_is_a_number():
    assert validate(Params, {"encoder": {"learning_rate": "3e-5"}}).encoder.learning_rate == 0.00003


def test_broken_yaml_names_the_file_and_line(tmp_path):
    (tmp_path / "params.yaml").write_text("device: cpu\nseeds: [0\n")
    with pytest.raises(FenleiError, match=r"(?s)params\.yaml.*line 2"):
        load_params(tmp_path / "params.yaml")


def test_the_ablations_each_change_only_what_they_name():
    params = load_params(ROOT / "params.yaml")
    full = params.settings_for().model_dump()

    def changes(variant):
        changed = params.settings_for(variant).model_dump()
        sections = [section for section in full if changed[section] != full[section]]
        return {
            key: value
            for name in sections
            for key, value in changed[name].items()
            if value != full[name][key]
        }

    assert changes("no_pinyin") == {"use_pinyin": False, "respell": False}
    assert changes("no_pinyin_embedding") | changes("no_respelling") == changes("no_pinyin")
    assert changes("one_generator") == {"generators": 1}
    assert changes("random_sampling") == {"mode": "random"}
    assert changes("no_pinyin_one_generator") == changes("no_pinyin") | {"generators": 1}
    assert changes("no_gan") == {"generators": 0}
    assert changes("focal_and_weights") == {"focal_gamma": 2, "label_weight_power": 0.25}
    assert (changes("no_typos"), changes("bert_typos")) == (
        {"typo_rate": 0},
        {"typo_rate": params.pinyin_gan.typo_rate},
    )
    assert changes("stop_words") == {"stop_words": "hit"}
    assert changes("local_weight_80") == {"local_weight": 0.8}
    assert changes("no_context") == {"context": False}
    assert [each for each in params.variants if not changes(each)] == ["no_focal_no_weights"]  # the paper's
    assert params.run_named("a", "bert_typos").full == Run("a", "pinyin_gan")


def test_a_variant_overrides_its_corpus_which_overrides_the_common_settings():
    values = ablating({"encoder": {"layers": 3}}, encoder={"frozen_layers": 1})
    values["corpora"] = {"a": {"settings": {"encoder": {"layers": 2, "max_length": 9}}}, "b": {}}
    params = validate(Params, values)
    encoders = [params.settings_for(*which).encoder for which in ((None, "b"), (None, "a"), ("x", "a"))]
    assert [(each.layers, each.max_length, each.frozen_layers) for each in encoders] == [
        (12, 128, 1),
        (2, 9, 1),
        (3, 9, 1),
    ]


def test_a_corpus_overrides_only_its_own_split():
    params = validate(Params, {"split": {"seed": 5}, "corpora": {"a": {"split": {"dev": 0.09}}, "b": {}}})
    assert (params.split_for("a").dev, params.split_for("a").seed, params.split_for("b").dev) == (
        0.09,
        5,
        0.1,
    )


def test_a_defined_variant_runs_only_if_listed():
    params = validate(
        Params,
        {
            "corpora": {"a": {}},
            "runs": {"pinyin_gan": ["a"], "hman": ["a"]},
            "ablations": {"corpora": ["a"], "variants": ["x"]},
            "variants": {"x": {}, "y": {}},
        },
    )
    assert params.listed_runs() == [Run("a", "pinyin_gan"), Run("a", "hman"), Run("a", "pinyin_gan", "x")]


@pytest.mark.parametrize(
    ("blend", "baselines", "reason"),
    [
        ("a/hman", [], "a/svm is not listed"),
        ("a/bert", ["a/svm"], "a/bert is not listed"),
        ("a/svm", ["a/svm"], "itself"),
    ],
)
def test_a_blend_needs_both_of_its_parts(blend, baselines, reason):
    with pytest.raises(FenleiError, match=f"blends: .*{reason}"):
        validate(
            Params, {"corpora": {"a": {}}, "runs": {"hman": ["a"]}, "baselines": baselines, "blends": [blend]}
        )
