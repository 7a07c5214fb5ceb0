"""The checks of params.yaml that span several keys."""

import math
from collections import Counter

from fenlei.config.params import ABLATED, BLENDED_WITH, Ablations, Params, Run, Runs

# The models that a variant can be of, with the sections that they read.
_VARIANT_SECTIONS = {
    "pinyin_gan": ("pinyin", "encoder", "sampler", "pinyin_gan", "decisions", "clean"),
    "bert": ("encoder", "bert", "decisions", "clean"),
    "hman": ("hman", "decisions", "clean"),
    "hcnngru": ("hcnngru", "decisions", "clean"),
}
_RUNTIME_KEYS = ("device", "precision", "deterministic", "processes", "compile", "checkpoint_seconds")


def check_consistency(params: Params) -> None:
    """Raises ValueError, as pydantic expects. Each check relies on those before it."""
    _overrides_apply(params)
    _names_refer_to_something(params)
    _blends_have_their_parts(params)
    _variants_do_what_they_say(params)
    _a_test_can_pass(params)


def _overrides_apply(params: Params) -> None:
    for corpus, entry in params.corpora.items():
        params.split_for(corpus)
        if stray := [key for key in entry.settings if key in ("clean", *_RUNTIME_KEYS)]:
            raise ValueError(f"corpora.{corpus}.settings.{stray[0]}: this is common to all corpora")
        params.settings_for(corpus=corpus)
    for variant in params.variants:
        _check_variant(params, variant)


def _check_variant(params: Params, variant: str) -> None:
    key, model = f"variants.{variant}", params.model_of(variant)
    if variant in (*Runs.model_fields, *(run.model for run in params.baseline_runs())):
        raise ValueError(f"{key}: a variant cannot take a model's name, or be listed under baselines")
    if model not in list(_VARIANT_SECTIONS):
        raise ValueError(f"{key}.model: choose from {', '.join(_VARIANT_SECTIONS)}, not {model!r}")
    sections = _VARIANT_SECTIONS[model]
    if stray := [section for section in params.changes_of(variant) if section not in sections]:
        raise ValueError(
            f"{key}.{stray[0]}: a variant of {model} can override {', '.join(sections)}. "
            "For another model, give the variant a `model` key"
        )
    clean = params.settings_for(variant).clean
    if clean.model_copy(update={"stop_words": params.clean.stop_words}) != params.clean:
        raise ValueError(f"{key}.clean: the corpus is already cleaned, so only stop_words can change")


def _names_refer_to_something(params: Params) -> None:
    corpora = list(params.corpora)
    for model, names in params.runs:
        _require_listed(f"runs.{model}", names, "corpora", corpora)
    for run in params.baseline_runs():
        _require_listed("baselines", [run.corpus], "corpora", corpora)
        if run.is_main:
            raise ValueError(f"baselines: {run.model} is a main model, and belongs under runs")
    for key, model in ABLATED.items():
        grid: Ablations = getattr(params, key)
        _require_listed(f"{key}.corpora", grid.corpora, f"runs.{model}", getattr(params.runs, model))
        _require_listed(f"{key}.variants", grid.variants, "variants", list(params.variants))
        for variant in grid.variants:
            if params.run_named("", variant).full.model != model:
                raise ValueError(f"{key}.variants: {variant} is a variant of {params.model_of(variant)}")


def _blends_have_their_parts(params: Params) -> None:
    listed = params.listed_runs()
    for run in params.blend_runs():
        if run.model == BLENDED_WITH:
            raise ValueError(f"blends: {run.corpus}/{run.model} cannot be blended with itself")
        for model in (run.model, BLENDED_WITH):
            if Run(run.corpus, model) not in listed:
                raise ValueError(f"blends: {run.corpus}/{model} is not listed under runs or baselines")


def _variants_do_what_they_say(params: Params) -> None:
    for run in params.listed_runs():
        if not run.variant:
            continue
        key, settings = f"variants.{run.variant}", params.settings_for(run.variant, run.corpus)
        asked = params.variants[run.variant].get("pinyin_gan", {}).get("generators", 0)
        if asked > settings.encoder.layers:
            raise ValueError(f"{key}: {asked} generators need encoder.layers to be {asked} or more")
        if params.clean.stop_words not in (None, settings.clean.stop_words):
            raise ValueError(f"{key}: clean.stop_words are already gone from the corpus. Set it to null")


def _a_test_can_pass(params: Params) -> None:
    """The smallest p is 2 / resamples, and Holm's correction multiplies it by a table's rows."""
    rows = max(Counter(run.corpus for run in params.listed_runs()).values(), default=0)
    needed = math.ceil(2 * rows / (1 - params.statistics.confidence))
    if params.statistics.resamples < needed:
        raise ValueError(f"statistics.resamples: {rows} runs of a corpus at this confidence need {needed}")


def _require_listed(key: str, names: list[str], list_key: str, listed: list[str]) -> None:
    for name in names:
        if name not in listed:
            raise ValueError(f"{key}: {name} is not listed under {list_key}")
