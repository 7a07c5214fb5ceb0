"""A folder for each class, and a file for each text."""

from collections.abc import Iterator
from pathlib import Path

from fenlei.corpus.reading.grid import Grid, Row
from fenlei.corpus.reading.lines import TextFile
from fenlei.corpus.table import PART_NAMES
from fenlei.errors import FenleiError
from fenlei.limits import check_text

_CLUTTER = ("thumbs.db", "desktop.ini", "__macosx")
_NOT_TEXTS = (".csv", ".tsv", ".xls", ".xlsx", ".parquet", ".jsonl", ".doc", ".docx", ".pdf", ".zip")


def open_folder(folder: Path, encoding: str | None) -> Grid:
    files = list(_files(folder))
    if stray := [path for path in files if path.suffix.lower() in _NOT_TEXTS]:
        raise FenleiError(
            f"{stray[0]} is not plain text. A folder holds a folder for each class, and in it a text file "
            "for each example. To read a table, name the file itself"
        )
    places = [path.relative_to(folder) for path in files]
    tops = {place.parts[0].lower() for place in places if len(place.parts) > 1}
    divided = tops <= set(PART_NAMES) and any(len(place.parts) > 2 for place in places)

    def rows() -> Iterator[Row]:
        for number, (path, place) in enumerate(zip(files, places, strict=True), start=1):
            parents = list(place.parent.parts)
            part = [parents.pop(0) if parents else ""] if divided else []
            label = ["/".join(parents)] if parents else []
            yield Row(number, [place.as_posix(), _read(path, encoding), label, *part])

    names = ["file", "text", "labels"] + ["split"] * divided
    return Grid(str(folder), "a folder for each class", "file", rows, names)


def _files(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")) or path.name.lower() in _CLUTTER:
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in above:  # a link may lead back up
            yield from _files(path, (*above, folder.resolve()))


def _read(path: Path, encoding: str | None) -> str:
    lines, length = [], -1
    for line in TextFile.open(path, encoding).lines():
        lines.append(line)
        length += len(line) + 1
        check_text(length, str(path))
    return "\n".join(lines)
