"""Putting a model's folder in place whole, over nothing but an earlier model."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fenlei.errors import FenleiError
from fenlei.files import flush_to_disk, read_json

MANIFEST, WEIGHTS, LEXICON, CARD = "classifier.json", "weights.safetensors", "lexicon.json", "README.md"
GRAPH = "network.onnx"  # in place of the weights, once exported
PARTNER = "partner"  # a folder with the second classifier of a blend
_FEATURIZERS_FILES = ("tokenizer.json", "encoder.json", "vocabulary.json", "spelling.json")
_OWN_FILES = {MANIFEST, WEIGHTS, GRAPH, LEXICON, CARD, PARTNER, *_FEATURIZERS_FILES}
_CLUTTER = {".DS_Store", "Thumbs.db"}


def beside(folder: Path, purpose: str) -> Path:
    """A hidden neighbour, which is on the same disk and so can be renamed into place."""
    folder = folder.resolve()
    return folder.with_name(f".{folder.name}.{purpose}")


def whole_copy(folder: Path) -> Path:
    """After a kill between the two renames of `replacing_folder`, the earlier model stands aside."""
    return (
        folder if folder.exists() or not beside(folder, "previous").exists() else beside(folder, "previous")
    )


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def check_replaceable(folder: Path) -> None:
    if not folder.exists():
        return
    if not folder.is_dir():
        raise FenleiError(f"{folder} is a file. A model needs a folder of its own")
    if folder.samefile(Path.cwd()) or os.path.ismount(folder.resolve()):
        raise FenleiError(
            f"{folder} cannot be replaced whole. Name a folder inside it, such as {folder / 'model'}"
        )
    names = {path.name for path in folder.iterdir()} - _CLUTTER
    is_model = names >= {MANIFEST, LEXICON}
    foreign = sorted(names - _OWN_FILES if is_model else names)
    if is_model and PARTNER in names:
        check_replaceable(folder / PARTNER)
    if is_model and CARD in names:
        # A damaged manifest, or one in format 1, cannot say whether the card was edited.
        with suppress(ValueError, KeyError, TypeError):
            if read_json(folder / MANIFEST)["checksums"][CARD] != checksum(folder / CARD):
                foreign.append(f"changes to {CARD}")
    if foreign:
        raise FenleiError(
            f"{folder} holds what fenlei did not put there ({', '.join(foreign[:3])}), so it is left alone. "
            "Choose another folder, or move that away"
        )


@contextmanager
def replacing_folder(folder: Path) -> Iterator[Path]:
    """Yield an empty folder to fill. It replaces `folder` only once it is whole."""
    draft, previous, target = beside(folder, "draft"), beside(folder, "previous"), folder.resolve()
    check_replaceable(folder)
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        yield draft
        for path in filter(Path.is_file, draft.rglob("*")):
            flush_to_disk(path)
        if target.exists():
            shutil.copymode(target, draft)
            shutil.rmtree(previous, ignore_errors=True)
            target.rename(previous)
        try:
            draft.rename(target)
        except BaseException:
            if previous.exists() and not target.exists():
                previous.rename(target)
            raise
        shutil.rmtree(previous, ignore_errors=True)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
