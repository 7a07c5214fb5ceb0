"""Reading text as people save it, and writing files whole."""

import codecs
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from fenlei import limits
from fenlei.errors import FenleiError

PACKAGE = Path(__file__).parent
# The wheel carries the project's own files. In a checkout they are where they always were.
PROJECT = PACKAGE / "project" if (PACKAGE / "project").is_dir() else PACKAGE.parent.parent

_SAMPLE_BYTES = 1 << 20
# No decoder writes a lone surrogate, so this stands only for damage.
DAMAGE = "\udcff"
MARK_DAMAGE = "fenlei.mark_damage"
codecs.register_error(MARK_DAMAGE, lambda error: (DAMAGE, error.end))


def find_encoding(path: Path) -> str:
    """Of a large file, the first megabyte that is not all ASCII decides."""
    with path.open("rb") as stream:
        while (sample := stream.read(_SAMPLE_BYTES)) and sample.isascii():
            pass
        if rest_of_line := stream.readline(limits.LINE_CHARACTERS):
            sample += rest_of_line
            sample += b" " * (len(sample) % 2)  # the cut may leave UTF-16 half a unit short
    match = from_bytes(sample, cp_isolation=["utf_8", "utf_16", "gb18030", "big5"], threshold=1.0).best()
    if match is None:
        raise FenleiError(f"{path} is damaged, or is not UTF-8, UTF-16 with a BOM, GBK or Big5 text")
    return match.encoding


def read_text(path: Path) -> str:
    """Decode a small file that a person saved."""
    return path.read_text(find_encoding(path), "replace").removeprefix("\ufeff")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def write_json(path: Path, value: Any, indent: int | None = 2) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, ensure_ascii=False, indent=indent) + "\n", encoding="utf-8")


def flush_to_disk(path: Path) -> None:
    """Before a rename, or a power cut could leave the new name on an empty file."""
    with path.open("rb+") as stream:
        os.fsync(stream.fileno())


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to. It replaces `path` only once it is whole."""
    path = path.resolve()  # a link stays a link
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    try:
        yield draft
        flush_to_disk(draft)
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
