"""Named sets of parameters. Each YAML file here lists what it changes from the defaults."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from fenlei.config.params import Params, merge, read_yaml, validate
from fenlei.errors import FenleiError
from fenlei.files import replacing

PRESETS = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}


def preset_values(name: str) -> dict[str, Any]:
    """A value for every key but `variants`, whose definitions belong to the user."""
    if name not in PRESETS:
        raise FenleiError(f"there is no preset {name!r}: choose from {', '.join(PRESETS)}")
    changes = read_yaml(PRESETS[name], YAML(typ="safe"))
    # These name corpora and variants, so they are checked only once they stand in the user's file.
    naming = ("corpora", "runs", "baselines", "blends", "ablations")
    listed = {key: changes.pop(key) for key in list(changes) if key.startswith(naming)}
    return merge(validate(Params, changes).model_dump(exclude={"variants"}), listed)


def apply_preset(name: str, path: Path) -> None:
    write_values(preset_values(name), path)


def write_values(values: Mapping[str, Any], path: Path) -> None:
    """Rewrite a params file with these values, and keep its comments."""
    with _editing(path) as document:
        _replace_corpora(document, values["corpora"])
        _replace_baselines(document, values["baselines"])
        _update(document, {key: values[key] for key in values if key not in ("corpora", "baselines")})


def add_missing_keys(path: Path) -> None:
    """Give a params file the keys that a later release added, with their defaults."""
    with _editing(path) as document:
        _update(document, merge(Params().model_dump(), document))


@contextmanager
def _editing(path: Path) -> Iterator[CommentedMap]:
    yaml = YAML()
    yaml.width = 4096
    yaml.indent(sequence=4, offset=2)
    yaml.representer.add_representer(
        type(None), lambda representer, _: representer.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    document = read_yaml(path, yaml)
    if not isinstance(document, CommentedMap):
        raise FenleiError(f"{path} does not hold keys and values")
    yield document
    try:
        validate(Params, document)
    except FenleiError as error:
        raise FenleiError(f"{path} is unchanged, because this would be wrong in it: {error}") from None
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as stream:
        yaml.dump(document, stream)


def _update(document: CommentedMap, values: Mapping[str, Any]) -> None:
    for key, value in values.items():
        if isinstance(value, Mapping) and isinstance(document.get(key), CommentedMap):
            _update(document[key], value)
        elif key not in document or document[key] != value:
            document[key] = _on_one_line(value)


def _replace_corpora(document: CommentedMap, wanted: Mapping[str, Any]) -> None:
    corpora = document.get("corpora")
    if not corpora or not isinstance(corpora, CommentedMap):
        document["corpora"] = wanted
        return
    # ruamel hangs the comments that follow a mapping on its last key, so they move to the new last key.
    following = corpora.ca.items.pop(list(corpora)[-1], None)
    for name in list(corpora):
        del corpora[name]
    corpora.update({name: _on_one_line(entry) for name, entry in wanted.items()})
    if following:
        corpora.ca.items[list(corpora)[-1]] = following


def _replace_baselines(document: CommentedMap, wanted: list[str]) -> None:
    """One a line. The comments that follow hang on the last item, or on the key of a one-line list."""
    old, new = document.get("baselines"), CommentedSeq(wanted)
    on_key = document.ca.items.pop("baselines", [None] * 4)[2]
    on_item = old.ca.items.get(len(old) - 1, [None])[0] if isinstance(old, CommentedSeq) else None
    if wanted:
        new.ca.items[len(wanted) - 1] = [on_item or on_key, None, None, None]
    else:
        new.fa.set_flow_style()
        document.ca.items["baselines"] = [None, None, on_item or on_key, None]
    document["baselines"] = new


def _on_one_line(value: Any) -> Any:
    if not isinstance(value, list | dict):
        return value
    node = CommentedSeq(value) if isinstance(value, list) else CommentedMap(value)
    node.fa.set_flow_style()
    return node
