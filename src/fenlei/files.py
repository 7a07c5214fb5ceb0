"""Reading and writing small files."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from fenlei.errors import FenleiError


def read_text(path: Path) -> str:
    """Decode a file that a person saved."""
    match = from_bytes(
        path.read_bytes(), cp_isolation=["utf_8", "utf_16", "gb18030", "big5"], threshold=1.0
    ).best()
    if match is None:
        raise FenleiError(f"{path} is damaged, or is not UTF-8, UTF-16, GBK or Big5 text")
    return str(match)


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def write_json(path: Path, value: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to. It replaces `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
