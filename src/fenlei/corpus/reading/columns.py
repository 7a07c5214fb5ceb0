"""Which columns hold the text, the labels and the dialogue."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median

from fenlei.config.reading import Reading
from fenlei.corpus.reading import names
from fenlei.corpus.reading.grid import Row, as_text
from fenlei.corpus.reading.labels import ANY_SEPARATOR, NO, YES
from fenlei.corpus.reading.sheet import Sheet
from fenlei.corpus.table import PART_NAMES
from fenlei.errors import FenleiError
from fenlei.limits import check_text

_SAMPLED_ROWS = 5000
_TOO_FEW_TO_REPEAT = 30
_BINARY = YES | NO
_RANGE = re.compile(r"(\d+)-(\d+)")
_CHINESE = re.compile("[\u4e00-\u9fff]")


@dataclass(frozen=True, eq=False)
class Column:
    place: int
    name: str
    values: list[str]  # of a sample of the rows, without the empty ones

    @cached_property
    def plain(self) -> str:
        return names.plain(self.name)

    @cached_property
    def is_binary(self) -> bool:
        """Mostly, so that a slip in a 0/1 column is reported and does not hide the column."""
        return 3 * sum(value.lower() in _BINARY for value in self.values) >= 2 * len(self.values)

    @cached_property
    def repeats(self) -> bool:
        pieces = [piece for value in self.values for piece in ANY_SEPARATOR.split(value)]
        return 2 * len(set(pieces)) <= len(pieces)

    @property
    def could_be_labels(self) -> bool:
        return self.repeats or len(self.values) < _TOO_FEW_TO_REPEAT

    @property
    def spelling_of_yes(self) -> str | None:
        return next((value.lower().removesuffix(".0") for value in self.values if value.lower() in YES), None)

    @cached_property
    def prose(self) -> float:
        """How much it reads like texts: long, varied, and Chinese rather than codes."""
        if not self.values:
            return 0.0
        length = median(
            len(value) / 5 + len(_CHINESE.findall(value)) + value.count(" ") for value in self.values
        )
        return length * len(set(self.values)) / len(self.values)


@dataclass(frozen=True)
class Roles:
    text: list[Column]
    labels: list[Column]
    session: Column | None
    speaker: Column | None
    split: Column | None

    @property
    def has_indicators(self) -> bool:
        return len(self.labels) > 1 and 2 * sum(column.is_binary for column in self.labels) > len(self.labels)

    def text_of(self, row: Row, sheet: Sheet) -> str:
        """Several columns are joined as lines."""
        cells = [row.cells[column.place] for column in self.text]
        if any(isinstance(cell, list | dict) for cell in cells):
            raise FenleiError(
                f"{sheet.grid.where(row.number)}: the text is a list or an object. Give each turn of a "
                "dialogue a row, with a session column"
            )
        text = "\n".join(filter(None, map(as_text, cells)))
        check_text(len(text), sheet.grid.where(row.number))
        return text


def cell_of(row: Row, column: Column | None) -> str:
    return as_text(row.cells[column.place]) if column else ""


def find_roles(sheet: Sheet, rows: Sequence[Row], reading: Reading, usual: Reading, labelled: bool) -> Roles:
    """The user's word decides, then the columns that a model was trained on, then names, then contents."""
    finder = _Finder(sheet, rows)
    session = finder.single("--session", reading.session, usual.session, names.SESSION)
    speaker = finder.single("--speaker", reading.speaker, usual.speaker, names.SPEAKER)
    # Texts that each have a session of their own are no dialogues.
    if session and session.plain != "session" and not speaker and not reading.session and not usual.session:
        sessions = [cell for row in rows if (cell := cell_of(row, session))]
        session = session if len(set(sessions)) < len(sessions) else None
    split = finder.split()
    text = finder.claim("--text", reading.text, usual.text)
    labels = finder.claim("--labels", reading.labels, usual.labels) if labelled else []
    text = text or finder.guess_text()
    if labelled and not labels:
        labels = finder.guess_labels()
    return Roles(text, labels, session, speaker if session else None, split)


class _Finder:
    """Gives each column one role at most."""

    def __init__(self, sheet: Sheet, rows: Sequence[Row]) -> None:
        self._sheet = sheet
        # Spread over the file, which may be sorted by label.
        sample = rows[:: len(rows) // _SAMPLED_ROWS + 1]
        self._columns = []
        for place, name in enumerate(sheet.names):
            values = [value for row in sample if (value := as_text(row.cells[place]))]
            if not values:
                values = [value for row in rows if (value := as_text(row.cells[place]))]
            self._columns.append(Column(place, name, values))
        self._taken: set[int] = set()

    def claim(self, option: str, told: list[str], usual: list[str]) -> list[Column]:
        if told:
            return self._take([column for name in told for column in self._named(option, name)])
        places = [names.find(name, self._sheet.names) for name in usual]
        if None in places and any(place is not None for place in places):
            raise self._error(f"the model was trained on {usual[places.index(None)]!r} too", option)
        return self._take([self._columns[place] for place in places if place is not None])

    def single(
        self, option: str, told: str | None, usual: str | None, pattern: re.Pattern[str]
    ) -> Column | None:
        found = self.claim(option, [told] if told else [], [usual] if usual else [])
        # 对话 may head the text itself.
        named = (each for each in self._free() if pattern.fullmatch(each.plain) and each.prose < 10)
        found = found or self._take([each for each in named if each.values][:1])
        return found[0] if found and (found[0].values or told) else None

    def split(self) -> Column | None:
        named = (each for each in self._free() if names.SPLIT.fullmatch(each.plain) and each.values)
        found = [each for each in named if any(value.lower() in PART_NAMES for value in each.values)]
        return self._take(found[:1])[0] if found else None

    def guess_text(self) -> list[Column]:
        """A title is joined to a body. Of several bodies, one may have been written after the fact."""
        free = self._free()
        if named := [each for each in free if each.plain == "text"]:
            return self._take(named)
        unlike = (names.LABEL, names.IDENTIFIER)
        possible = [each for each in free if not any(pattern.fullmatch(each.plain) for pattern in unlike)]
        possible = [each for each in possible if not names.AFTERWARDS.search(each.plain)] or possible
        # 主题 is a title if it varies, and a label if not.
        titles = [each for each in possible if names.TITLE.fullmatch(each.plain)]
        titles = [each for each in titles if names.is_text(each.plain) or not each.could_be_labels]
        others = [each for each in possible if each not in titles]
        bodies = [each for each in others if names.is_text(each.plain)]
        if not bodies and others:
            best = max(others, key=lambda each: each.prose)
            least = max(best.prose / 3, 8, *(each.prose for each in titles))
            bodies = [each for each in others if each.prose >= least and not each.repeats]
            if titles and bodies:
                raise self._error(f"the text could be {_either(titles + bodies)}, or both", "--text")
            bodies = bodies or ([] if titles else [best])
        if len(bodies) > 1 and not all(names.TEXT.fullmatch(each.plain) for each in bodies):
            raise self._error(f"the text could be {_either(bodies)}, or several of them", "--text")
        if not titles and not bodies:
            raise self._error("no column holds the text", "--text")
        return self._take([each for each in free if each in titles or each in bodies])

    def guess_labels(self) -> list[Column]:
        free = self._free()
        if named := [each for each in free if each.plain == "labels"]:
            return self._one_of(named)
        filled = [each for each in free if each.values]
        if named := [each for each in filled if names.LABEL.fullmatch(each.plain)]:
            return self._one_of(named)
        binary = [each for each in filled if each.is_binary and self._sheet.has_header]
        indicators = binary if len(binary) > 1 else []
        possible = [
            each for each in filled if each not in indicators and not names.IDENTIFIER.fullmatch(each.plain)
        ]
        named = [each for each in possible if names.LABEL_LIKE.fullmatch(each.plain) and each.could_be_labels]
        vague = (names.VAGUE_LABEL.fullmatch, names.CIRCUMSTANCE.match)
        if sure := [each for each in named if not any(matches(each.plain) for matches in vague)]:
            return self._one_of(sure)
        if len(possible) > 1 or indicators:
            possible = [
                each for each in possible if each in named or (each.repeats and len(set(each.values)) > 1)
            ]
        if possible and indicators:
            raise self._error(f"the labels could be {_either(possible)} or the 0/1 columns", "--labels")
        if len({each.spelling_of_yes for each in indicators} - {None}) > 1:
            raise self._error(
                "the 0/1 columns are not all filled in alike, so some may be no labels", "--labels"
            )
        if not possible and not indicators:
            raise self._error("no column holds labels", "--labels")
        return self._take(indicators) or self._one_of(possible)

    def _one_of(self, labels: list[Column]) -> list[Column]:
        if len(labels) > 1 and not all(names.NUMBERED_LABEL.fullmatch(each.plain) for each in labels):
            raise self._error(f"the labels could be {_either(labels)}", "--labels")
        return self._take(labels)

    def _named(self, option: str, name: str) -> list[Column]:
        if (place := names.find(name, self._sheet.names)) is not None:
            return [self._columns[place]]
        if (span := _RANGE.fullmatch(name)) and 1 <= int(span[1]) <= int(span[2]) <= len(self._columns):
            return self._columns[int(span[1]) - 1 : int(span[2])]
        if len(several := re.split("[,，]", name)) > 1:
            return [column for each in several for column in self._named(option, each.strip())]
        raise self._error(f"there is no column {name!r}", option)

    def _free(self) -> list[Column]:
        return [each for each in self._columns if each.place not in self._taken]

    def _take(self, columns: list[Column]) -> list[Column]:
        for column in columns:
            if column.place in self._taken:
                raise FenleiError(f"{self._sheet.grid.source}: the column {column.name} is given two roles")
            self._taken.add(column.place)
        return columns

    def _error(self, problem: str, option: str) -> FenleiError:
        sheet = self._sheet
        if len(sheet.names) == 1 and option == "--labels":
            return FenleiError(
                f"{sheet.grid.source}: no column holds labels, since there is only one. A tab, a comma, a "
                "semicolon or a bar must stand between a text and its labels"
            )
        if sheet.has_header:
            listed = ", ".join(f"{number} {name}" for number, name in enumerate(sheet.names[:30], start=1))
            columns = f"The columns are {listed}"
        else:
            columns = f"No header was found, and a row has {len(sheet.names)} cells"
        return FenleiError(f"{sheet.grid.source}: {problem}. Choose with {option}. {columns}")


def _either(columns: list[Column]) -> str:
    return " or ".join(f"column {each.place + 1}" if each.name.isdecimal() else each.name for each in columns)
