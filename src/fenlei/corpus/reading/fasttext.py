"""fastText's lines: `__label__体育 今天 的 比赛`."""

import re
from collections.abc import Iterator

from fenlei.corpus.reading.grid import Grid, Row
from fenlei.corpus.reading.lines import TextFile

_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
_SPACE_BY_CHINESE = re.compile(r"(?<=[^\x00-\x7f]) | (?=[^\x00-\x7f])")
_MOST_CHARACTERS_A_WORD = 5


def is_fasttext(head: list[str]) -> bool:
    return 4 * sum(_LABEL.search(line) is not None for line in head) > len(head)


def open_fasttext(file: TextFile, head: list[str]) -> Grid:
    # The texts that a model is asked about later will not be cut into words.
    sample = "".join(_LABEL.sub("", line).strip() for line in head)
    cut_into_words = _MOST_CHARACTERS_A_WORD * sample.count(" ") >= len(sample)

    def rows() -> Iterator[Row]:
        for number, line in enumerate(file.lines(), start=1):
            if line.strip():
                text = _LABEL.sub("", line).strip()
                text = _SPACE_BY_CHINESE.sub("", text) if cut_into_words else text
                yield Row(number, [text, _LABEL.findall(line)])

    return Grid(str(file.path), f"fastText, {file.shown_encoding}", "line", rows, ["text", "labels"])
