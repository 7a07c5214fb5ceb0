"""params.yaml as a whole: the settings, and which runs the pipeline makes."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, Field, ValidationError, model_validator
from ruamel.yaml import YAML, YAMLError

from fenlei.config.settings import Count, Section, Settings, Size
from fenlei.errors import FenleiError
from fenlei.files import read_text

SectionT = TypeVar("SectionT", bound=Section)
Overrides = dict[str, Any]

# The sections that the ablate stage depends on and can apply to an already cleaned corpus.
_VARIANT_SECTIONS = ("pinyin", "encoder", "sampler", "pinyin_gan")


def _distinct(items: list[Any]) -> list[Any]:
    if len(set(items)) < len(items):
        raise ValueError("an item is listed twice")
    return items


# Names become folders and shell arguments.
Name = Annotated[str, Field(pattern=r"^\w[\w-]*$")]
Names = Annotated[list[Name], AfterValidator(_distinct)]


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


class Corpus(Section):
    file: str | None = None
    label_separator: Annotated[str, Field(min_length=1)] | None = None
    max_rows: Size | None = None
    split: Overrides = Field(default_factory=dict)


class Runs(Section):
    pinyin_gan: Names = Field(default_factory=list)
    hman: Names = Field(default_factory=list)
    hcnngru: Names = Field(default_factory=list)


class Ablations(Section):
    corpora: Names = Field(default_factory=list)
    variants: Names = Field(default_factory=list)


@dataclass(frozen=True)
class Run:
    """A row of a table. It is trained once for each seed."""

    corpus: str
    model: str
    variant: str | None = None

    @property
    def name(self) -> str:
        return self.variant or self.model


class Params(Settings):
    seeds: Annotated[list[Count], Field(min_length=1), AfterValidator(_distinct)] = Field([0])
    data_folder: str = "data/sample"
    corpora: dict[Name, Corpus] = Field(default_factory=dict)
    split: Split = Split()
    runs: Runs = Runs()
    ablations: Ablations = Ablations()
    variants: dict[Name, Overrides] = Field(default_factory=dict)

    def listed_runs(self) -> list[Run]:
        main = [Run(corpus, model) for model, corpora in self.runs for corpus in corpora]
        ablations = self.ablations
        return main + [
            Run(corpus, "pinyin_gan", variant)
            for corpus in ablations.corpora
            for variant in ablations.variants
        ]

    def split_for(self, corpus: str) -> Split:
        return override(self.split, self.corpora[corpus].split, f"corpora.{corpus}.split")

    def settings_for(self, variant: str | None = None) -> Settings:
        settings = Settings(**{key: getattr(self, key) for key in Settings.model_fields})
        return override(settings, self.variants[variant], f"variants.{variant}") if variant else settings

    @model_validator(mode="after")
    def _names_refer_to_something(self) -> Self:
        for model, corpora in self.runs:
            _require_listed(f"runs.{model}", corpora, "corpora", list(self.corpora))
        _require_listed("ablations.corpora", self.ablations.corpora, "runs.pinyin_gan", self.runs.pinyin_gan)
        _require_listed("ablations.variants", self.ablations.variants, "variants", list(self.variants))
        return self

    @model_validator(mode="after")
    def _overrides_apply(self) -> Self:
        for corpus in self.corpora:
            self.split_for(corpus)
        for variant, overrides in self.variants.items():
            if variant in Runs.model_fields:
                raise ValueError(f"variants.{variant}: a variant cannot take a model's name")
            if stray := [key for key in overrides if key not in _VARIANT_SECTIONS]:
                raise ValueError(
                    f"variants.{variant}.{stray[0]}: a variant can override {', '.join(_VARIANT_SECTIONS)}"
                )
            self.settings_for(variant)
        return self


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
