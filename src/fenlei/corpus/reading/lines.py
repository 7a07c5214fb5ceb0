"""The lines of a text file or a pipe, one at a time."""

import codecs
import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import BinaryIO, Self

from fenlei import limits
from fenlei.errors import FenleiError
from fenlei.files import DAMAGE, MARK_DAMAGE, find_encoding

_BLOCK_BYTES = 1 << 18
_REMEDY = "Name its encoding with --encoding, which also reads past damage"
_SHOWN_NAMES = {"utf_8": "UTF-8", "utf_16": "UTF-16", "gb18030": "GBK", "big5": "Big5"}


def line_blocks(
    stream: BinaryIO, source: str, encoding: str, strict: bool, longest: float = limits.LINE_CHARACTERS
) -> Iterator[list[str]]:
    """The lines that have arrived, without their ends. It never waits for more while it has some."""
    errors = MARK_DAMAGE if strict else "replace"
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), translate=True)
    unfinished: list[str] = []
    done, length, at_end = 0, 0, False
    while not at_end:
        block = stream.read1(_BLOCK_BYTES)  # type: ignore[attr-defined]
        at_end = not block
        try:
            text = decoder.decode(block, final=at_end)
        except UnicodeError as error:  # UTF-16 without a BOM
            raise FenleiError(f"{source} is not {encoding}: {error}") from None
        if (place := text.find(DAMAGE)) >= 0:
            line = done + text.count("\n", 0, place) + 1
            shown = _SHOWN_NAMES.get(encoding, encoding)
            raise FenleiError(f"{source}, line {line} is damaged, or is not {shown}. {_REMEDY}")
        *lines, last = (text if done or length else text.removeprefix("\ufeff")).split("\n")
        if length + len(lines[0] if lines else last) > longest:
            raise FenleiError(
                f"{source}, line {done + 1} is past the limit of {limits.TEXT_CHARACTERS:,} characters a text"
            )
        if at_end and (last or (length and not lines)):
            lines, last = [*lines, last], ""
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            done, unfinished, length = done + len(lines), [], 0
            yield lines
        unfinished.append(last)
        length += len(last)


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str
    strict: bool

    @classmethod
    def open(cls, path: Path, encoding: str | None) -> Self:
        try:
            return cls(path, encoding or find_encoding(path), strict=not encoding)
        except FenleiError as error:
            raise FenleiError(f"{error}. {_REMEDY}") from None

    @property
    def shown_encoding(self) -> str:
        return _SHOWN_NAMES.get(self.encoding, self.encoding)

    def lines(self, longest: float = limits.LINE_CHARACTERS) -> Iterator[str]:
        with self.path.open("rb") as stream:
            for block in line_blocks(stream, str(self.path), self.encoding, self.strict, longest):
                yield from block

    def head(self, count: int, longest: float = limits.LINE_CHARACTERS) -> list[str]:
        return list(islice(filter(str.strip, self.lines(longest)), count))
