"""params.yaml as a whole: the settings, and which runs the pipeline makes."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, Field, ValidationError, model_validator
from ruamel.yaml import YAML, YAMLError

from fenlei.config.reading import Reading
from fenlei.config.sections import Count, Section, Size
from fenlei.config.settings import Settings
from fenlei.errors import FenleiError
from fenlei.files import read_text

SectionT = TypeVar("SectionT", bound=Section)
Overrides = dict[str, Any]

BLENDED_WITH = "svm"

# The models that a variant can be of, with the sections that they read.
_VARIANT_SECTIONS = {
    "pinyin_gan": ("pinyin", "encoder", "sampler", "pinyin_gan", "decisions", "clean"),
    "bert": ("encoder", "bert", "decisions", "clean"),
    "hman": ("hman", "decisions", "clean"),
    "hcnngru": ("hcnngru", "decisions", "clean"),
}
_ABLATED = {"ablations": "pinyin_gan", "ablations_hman": "hman", "ablations_hcnngru": "hcnngru"}
_RUNTIME_KEYS = ("device", "precision", "deterministic", "processes", "compile", "checkpoint_seconds")


def _distinct(items: list[Any]) -> list[Any]:
    if len(set(items)) < len(items):
        raise ValueError("an item is listed twice")
    return items


def _has_both_names(entry: str) -> str:
    if not re.fullmatch(r"[\w-]+/\w+", entry):
        raise ValueError(f"write it as CORPUS/MODEL, not {entry!r}")
    return entry


# Names become folders and shell arguments.
Name = Annotated[str, Field(pattern=r"^\w[\w-]*$")]
Names = Annotated[list[Name], AfterValidator(_distinct)]
CorpusAndModel = Annotated[str, AfterValidator(_has_both_names)]


class Split(Section):
    dev: Annotated[float, Field(gt=0, lt=1)] = 0.1
    test: Annotated[float, Field(gt=0, lt=1)] = 0.1
    seed: Count = 0
    group_duplicates: bool = True

    @model_validator(mode="after")
    def _leaves_a_train_part(self) -> Self:
        if self.dev + self.test >= 1:
            raise ValueError("split.dev plus split.test leaves nothing to train on")
        return self


class Corpus(Reading):
    file: str | None = None
    max_rows: Size | None = None
    split: Overrides = Field(default_factory=dict)
    settings: Overrides = Field(default_factory=dict)


class Runs(Section):
    pinyin_gan: Names = Field(default_factory=list)
    hman: Names = Field(default_factory=list)
    hcnngru: Names = Field(default_factory=list)


class Ablations(Section):
    corpora: Names = Field(default_factory=list)
    variants: Names = Field(default_factory=list)


class Statistics(Section):
    resamples: Annotated[Size, Field(ge=100)] = 2000
    confidence: Annotated[float, Field(gt=0, lt=1)] = 0.95


@dataclass(frozen=True)
class Run:
    """A row of a table. It is trained once for each seed."""

    corpus: str
    model: str
    variant: str | None = None
    blended: bool = False  # with the corpus's svm

    @property
    def name(self) -> str:
        return self.variant or self.model + f"+{BLENDED_WITH}" * self.blended

    @property
    def is_main(self) -> bool:
        return self.name in Runs.model_fields

    @property
    def full(self) -> "Run":
        """The run that a variant is measured against. One of bert stands in pinyin_gan's table."""
        return Run(self.corpus, "pinyin_gan" if self.model == "bert" else self.model)


class Params(Settings):
    seeds: Annotated[list[Count], Field(min_length=1), AfterValidator(_distinct)] = Field(default=[0])
    data_folder: str = "data/sample"
    corpora: dict[Name, Corpus] = Field(default_factory=dict)
    split: Split = Split()
    runs: Runs = Runs()
    baselines: Annotated[list[CorpusAndModel], AfterValidator(_distinct)] = Field(default_factory=list)
    blends: Annotated[list[CorpusAndModel], AfterValidator(_distinct)] = Field(default_factory=list)
    ablations: Ablations = Ablations()
    ablations_hman: Ablations = Ablations()
    ablations_hcnngru: Ablations = Ablations()
    variants: dict[Name, Overrides] = Field(default_factory=dict)
    statistics: Statistics = Statistics()

    def listed_runs(self) -> list[Run]:
        main = [Run(corpus, model) for model, corpora in self.runs for corpus in corpora]
        variants = [
            self.run_named(corpus, variant)
            for key in _ABLATED
            for corpus in getattr(self, key).corpora
            for variant in getattr(self, key).variants
        ]
        return main + self.blend_runs() + self.baseline_runs() + variants

    def blend_runs(self) -> list[Run]:
        return [replace(_run_at(entry), blended=True) for entry in self.blends]

    def baseline_runs(self) -> list[Run]:
        return list(map(_run_at, self.baselines))

    def run_named(self, corpus: str, name: str) -> Run:
        return Run(corpus, self._model_of(name), name) if name in self.variants else Run(corpus, name)

    def split_for(self, corpus: str) -> Split:
        return override(self.split, self.corpora[corpus].split, f"corpora.{corpus}.split")

    def settings_for(self, variant: str | None = None, corpus: str | None = None) -> Settings:
        """The common settings, then the corpus's overrides, then the variant's."""
        settings = Settings(**{key: getattr(self, key) for key in Settings.model_fields})
        if corpus:
            settings = override(settings, self.corpora[corpus].settings, f"corpora.{corpus}.settings")
        return override(settings, self._changes(variant), f"variants.{variant}") if variant else settings

    def _model_of(self, variant: str) -> str:
        return self.variants[variant].get("model", "pinyin_gan")

    def _changes(self, variant: str) -> Overrides:
        return {key: value for key, value in self.variants[variant].items() if key != "model"}

    @model_validator(mode="after")
    def _overrides_apply(self) -> Self:
        for corpus, entry in self.corpora.items():
            self.split_for(corpus)
            if stray := [key for key in entry.settings if key in ("clean", *_RUNTIME_KEYS)]:
                raise ValueError(f"corpora.{corpus}.settings.{stray[0]}: this is common to all corpora")
            self.settings_for(corpus=corpus)
        for variant in self.variants:
            self._check_variant(variant)
        return self

    def _check_variant(self, variant: str) -> None:
        key, model = f"variants.{variant}", self._model_of(variant)
        if variant in (*Runs.model_fields, *(run.model for run in self.baseline_runs())):
            raise ValueError(f"{key}: a variant cannot take a model's name, or be listed under baselines")
        if model not in list(_VARIANT_SECTIONS):
            raise ValueError(f"{key}.model: choose from {', '.join(_VARIANT_SECTIONS)}, not {model!r}")
        sections = _VARIANT_SECTIONS[model]
        if stray := [section for section in self._changes(variant) if section not in sections]:
            raise ValueError(
                f"{key}.{stray[0]}: a variant of {model} can override {', '.join(sections)}. "
                "For another model, give the variant a `model` key"
            )
        clean = self.settings_for(variant).clean
        if clean.model_copy(update={"stop_words": self.clean.stop_words}) != self.clean:
            raise ValueError(f"{key}.clean: the corpus is already cleaned, so only stop_words can change")

    @model_validator(mode="after")
    def _names_refer_to_something(self) -> Self:
        corpora = list(self.corpora)
        for model, names in self.runs:
            _require_listed(f"runs.{model}", names, "corpora", corpora)
        for run in self.baseline_runs():
            _require_listed("baselines", [run.corpus], "corpora", corpora)
            if run.is_main:
                raise ValueError(f"baselines: {run.model} is a main model, and belongs under runs")
        for key, model in _ABLATED.items():
            grid: Ablations = getattr(self, key)
            _require_listed(f"{key}.corpora", grid.corpora, f"runs.{model}", getattr(self.runs, model))
            _require_listed(f"{key}.variants", grid.variants, "variants", list(self.variants))
            for variant in grid.variants:
                if self.run_named("", variant).full.model != model:
                    raise ValueError(f"{key}.variants: {variant} is a variant of {self._model_of(variant)}")
        return self

    @model_validator(mode="after")
    def _blends_have_their_parts(self) -> Self:
        listed = self.listed_runs()
        for run in self.blend_runs():
            if run.model == BLENDED_WITH:
                raise ValueError(f"blends: {run.corpus}/{run.model} cannot be blended with itself")
            for model in (run.model, BLENDED_WITH):
                if Run(run.corpus, model) not in listed:
                    raise ValueError(f"blends: {run.corpus}/{model} is not listed under runs or baselines")
        return self

    @model_validator(mode="after")
    def _variants_do_what_they_say(self) -> Self:
        for run in self.listed_runs():
            if not run.variant:
                continue
            key, settings = f"variants.{run.variant}", self.settings_for(run.variant, run.corpus)
            asked = self.variants[run.variant].get("pinyin_gan", {}).get("generators", 0)
            if asked > settings.encoder.layers:
                raise ValueError(f"{key}: {asked} generators need encoder.layers to be {asked} or more")
            if self.clean.stop_words not in (None, settings.clean.stop_words):
                raise ValueError(f"{key}: clean.stop_words are already gone from the corpus. Set it to null")
        return self

    @model_validator(mode="after")
    def _a_test_can_pass(self) -> Self:
        """The smallest p is 2 / resamples, and Holm's correction multiplies it by a table's rows."""
        rows = max(Counter(run.corpus for run in self.listed_runs()).values(), default=0)
        needed = math.ceil(2 * rows / (1 - self.statistics.confidence))
        if self.statistics.resamples < needed:
            raise ValueError(
                f"statistics.resamples: {rows} runs of a corpus at this confidence need {needed}"
            )
        return self


def _run_at(entry: str) -> Run:
    corpus, model = entry.split("/")
    return Run(corpus, model)


def _require_listed(key: str, names: list[str], list_key: str, listed: list[str]) -> None:
    for name in names:
        if name not in listed:
            raise ValueError(f"{key}: {name} is not listed under {list_key}")


def validate(schema: type[SectionT], values: Any, prefix: str = "") -> SectionT:
    """Check values against a schema. An error names each faulty key in full."""
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        raise FenleiError("\n".join(_describe(fault, prefix) for fault in error.errors())) from None


def _describe(fault: Mapping[str, Any], prefix: str) -> str:
    key = ".".join(str(part) for part in (prefix, *fault["loc"]) if part != "")
    if fault["type"] == "extra_forbidden":
        problem = "unknown key"
    elif fault["type"] == "value_error":
        problem = str(fault["ctx"]["error"])
    else:
        problem = f"{fault['msg']}, not {fault['input']!r}"
    return f"{key}: {problem}" if key else problem


def merge(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in overrides.items():
        nested = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = merge(base[key], value) if nested else value
    return merged


def override(section: SectionT, overrides: Mapping[str, Any], prefix: str = "") -> SectionT:
    return validate(type(section), merge(section.model_dump(), overrides), prefix)


def read_yaml(path: Path, yaml: YAML) -> Any:
    try:
        return yaml.load(read_text(path))
    except YAMLError as error:
        raise FenleiError(f"{path} is not valid YAML: {error}") from None


def load_params(path: Path = Path("params.yaml")) -> Params:
    values = read_yaml(path, YAML(typ="safe"))
    try:
        return validate(Params, values)
    except FenleiError as error:
        raise FenleiError(f"{path}: {error}") from None
