"""The parameters of one training outside the pipeline."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import Field
from ruamel.yaml import YAML, YAMLError

from fenlei.config.params import Overrides, Split, merge
from fenlei.config.sections import Count
from fenlei.config.settings import Settings
from fenlei.errors import FenleiError


class Job(Settings):
    seeds: Annotated[list[Count], Field(min_length=1, max_length=1)] = Field(default=[0])
    split: Split = Split()


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """Each KEY=VALUE, with the value read as in params.yaml."""
    values = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not key or not equals:
            raise FenleiError(f"--set takes KEY=VALUE, as in encoder.layers=6, not {assignment!r}")
        try:
            values[key.strip()] = YAML(typ="safe").load(value)
        except YAMLError:
            raise FenleiError(f"{key}: {value!r} is not a value that params.yaml could hold") from None
    return values


def nested(values: Mapping[str, Any]) -> Overrides:
    """From {"encoder.layers": 6} to {"encoder": {"layers": 6}}."""
    overrides: Overrides = {}
    for key, value in values.items():
        for part in reversed(key.split(".")):
            value = {part: value}
        overrides = merge(overrides, value)
    return overrides
