"""The user dictionary and the stop words. A model keeps its own copy."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from fenlei.config.settings import Clean
from fenlei.errors import FenleiError
from fenlei.files import read_json, read_text, write_json
from fenlei.text.normalise import normalise


@dataclass(frozen=True)
class Lexicon:
    user_words: dict[str, int | None] = field(default_factory=dict)  # word → count, where one is given
    stop_words: list[str] = field(default_factory=list)

    @classmethod
    def from_files(cls, user_dictionary: Path | None, stop_words: Path | None, settings: Clean) -> Self:
        """Entries are normalised as texts are, or they would never match."""
        user_words: dict[str, int | None] = {}
        for number, line in _entries(user_dictionary, settings):
            word, *rest = line.split()
            count = int(rest.pop(0)) if rest and rest[0].isdecimal() else None
            if len(rest) > 1 or (rest and not (rest[0].isascii() and rest[0].isalpha())):
                raise FenleiError(
                    f"{user_dictionary}, line {number}: expected a word, then optionally its count and tag"
                )
            user_words[word] = count
        return cls(user_words, sorted({line for _, line in _entries(stop_words, settings)}))

    def save(self, path: Path) -> None:
        write_json(path, asdict(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**read_json(path))


def _entries(path: Path | None, settings: Clean) -> list[tuple[int, str]]:
    lines = read_text(path).splitlines() if path else []
    return [(number, plain) for number, line in enumerate(lines, 1) if (plain := normalise(line, settings))]
