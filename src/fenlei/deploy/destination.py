"""Where an export or a student may be saved."""

from contextlib import suppress
from pathlib import Path

from fenlei.classifier.classifier import Classifier
from fenlei.classifier.folder import MANIFEST, check_replaceable
from fenlei.errors import FenleiError
from fenlei.files import read_json

_MARKS = {"export": "export", "student": "teacher"}  # the key that each kind has in its record


def check_destination(model: Classifier | str | Path, out: Path, kind: str) -> None:
    """It replaces only one of its own kind, since an original cannot be had back from it."""
    if not isinstance(model, Classifier) and out.resolve().is_relative_to(Path(model).resolve()):
        raise FenleiError(f"{out} is the model's own folder, or inside it. Choose another --out")
    check_replaceable(out)
    if not (out / MANIFEST).exists():
        return
    with suppress(ValueError, KeyError, TypeError):
        if _MARKS[kind] in read_json(out / MANIFEST)["record"]:
            return
    raise FenleiError(
        f"{out} holds a classifier that is no {kind}, so it is left alone. Choose another --out"
    )
