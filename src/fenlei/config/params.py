"""params.yaml as a whole: the settings, and which runs the pipeline makes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, ValidationError, model_validator
from ruamel.yaml import YAML, YAMLError

from fenlei.config.reading import Reading
from fenlei.config.sections import Count, Section, Size
from fenlei.config.settings import Settings
from fenlei.errors import FenleiError
from fenlei.files import read_text

Overrides = dict[str, Any]

BLENDED_WITH = "svm"
ABLATED = {"ablations": "pinyin_gan", "ablations_hman": "hman", "ablations_hcnngru": "hcnngru"}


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
            for key in ABLATED
            for corpus in getattr(self, key).corpora
            for variant in getattr(self, key).variants
        ]
        return main + self.blend_runs() + self.baseline_runs() + variants

    def blend_runs(self) -> list[Run]:
        return [replace(_run_at(entry), blended=True) for entry in self.blends]

    def baseline_runs(self) -> list[Run]:
        return list(map(_run_at, self.baselines))

    def run_named(self, corpus: str, name: str) -> Run:
        return Run(corpus, self.model_of(name), name) if name in self.variants else Run(corpus, name)

    def split_for(self, corpus: str) -> Split:
        return override(self.split, self.corpora[corpus].split, f"corpora.{corpus}.split")

    def settings_for(self, variant: str | None = None, corpus: str | None = None) -> Settings:
        """The common settings, then the corpus's overrides, then the variant's."""
        settings = Settings(**{key: getattr(self, key) for key in Settings.model_fields})
        if corpus:
            settings = override(settings, self.corpora[corpus].settings, f"corpora.{corpus}.settings")
        return override(settings, self.changes_of(variant), f"variants.{variant}") if variant else settings

    def model_of(self, variant: str) -> str:
        return self.variants[variant].get("model", "pinyin_gan")

    def changes_of(self, variant: str) -> Overrides:
        return {key: value for key, value in self.variants[variant].items() if key != "model"}

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        from fenlei.config.consistency import check_consistency  # it imports this file

        check_consistency(self)
        return self


def _run_at(entry: str) -> Run:
    corpus, model = entry.split("/")
    return Run(corpus, model)


def validate[SectionT: Section](schema: type[SectionT], values: Any, prefix: str = "") -> SectionT:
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


def override[SectionT: Section](
    section: SectionT, overrides: Mapping[str, Any], prefix: str = ""
) -> SectionT:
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
