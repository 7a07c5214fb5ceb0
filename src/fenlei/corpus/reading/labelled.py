"""A user's labelled file, as the table of examples."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from fenlei import limits
from fenlei.config.reading import Reading, Task
from fenlei.corpus.reading.columns import Column, Roles, cell_of, find_roles
from fenlei.corpus.reading.grid import Row, as_text, filled_width
from fenlei.corpus.reading.labels import NO, YES, listed, split_labels
from fenlei.corpus.reading.names import LABEL, is_text, plain
from fenlei.corpus.reading.sheet import Sheet, Source, open_sheet
from fenlei.corpus.table import PART_NAMES, Example, Labels, count_labels, is_labelled, label_set, make_table
from fenlei.errors import FenleiError

# Where the median text is longer than this, texts have several sentences.
_SHORT_CHARACTERS = 128


@dataclass(frozen=True)
class LabelledFile:
    sheet: Sheet
    roles: Roles
    reading: Reading  # as asked for
    table: pd.DataFrame  # an example's id is its row's number

    @cached_property
    def label_counts(self) -> dict[str, int]:
        return count_labels(self.table)

    @property
    def task(self) -> Task:
        if self.roles.session:
            return "dialogue"
        lengths = self.table.loc[is_labelled(self.table), "text"].str.len()
        return "document" if lengths.median() > _SHORT_CHARACTERS else "short"

    def found_reading(self) -> Reading:
        """With the columns that were found. A guessed number says nothing about another file."""
        if not self.sheet.has_header:
            return self.reading
        roles, names = self.roles, self.sheet.names

        def name(column: Column) -> str:
            return column.name if column.name and names.count(column.name) == 1 else str(column.place + 1)

        columns = {
            "text": [name(column) for column in roles.text],
            "labels": [name(column) for column in roles.labels],
            "session": roles.session and name(roles.session),
            "speaker": roles.speaker and name(roles.speaker),
        }
        return self.reading.model_copy(update=columns)


def read_labelled(
    source: Source, reading: Reading, usual: Reading | None = None, known: Collection[str] = ()
) -> LabelledFile:
    """`usual` is how a model's training file was read, and `known` holds that model's labels."""
    usual = usual or Reading()
    sheet = open_sheet(source, reading, usual, labelled=True)
    # Files that were joined have their header again.
    rows = [row for row in sheet.rows() if any(map(as_text, row.cells)) and row.cells != sheet.names]
    if not rows:
        raise FenleiError(f"{sheet.grid.source} has no rows")
    roles = find_roles(sheet, rows, reading, usual, labelled=True)
    _refuse_twins(sheet, roles, reading)
    # A header may come again in another language.
    if sheet.has_header and _names_roles(rows[0], roles) and len(rows) > 1:
        rows = rows[1:]
    _refuse_shifted_cells(sheet, roles, rows)
    if roles.has_indicators:
        labels = [_indicated(sheet, row, roles.labels) for row in rows]
    else:
        labels = _named_labels(
            sheet, rows, roles.labels, reading.label_separator or usual.label_separator, known
        )
    # In a dialogue, those who are never labelled only give context.
    labelled_speakers = {
        cell_of(row, roles.speaker) for row, names in zip(rows, labels, strict=True) if names
    }
    none_applies = (reading.unlabelled or usual.unlabelled) == "none"

    units: dict[str | int, list[Example]] = defaultdict(list)
    for row, names in zip(rows, labels, strict=True):
        session, speaker, part = (
            session_of(sheet, row, roles),
            cell_of(row, roles.speaker),
            _part(sheet, row, roles),
        )
        turns = units[session or row.number]
        if turns and turns[0].split != part:
            raise FenleiError(
                f"{sheet.grid.where(row.number)}: session {session} has turns in different splits"
            )
        given = names if names or (none_applies and speaker in labelled_speakers) else None
        turns.append(
            Example(str(row.number), roles.text_of(row, sheet), given, session, len(turns), speaker, part)
        )
    file = LabelledFile(sheet, roles, reading, make_table(turn for turns in units.values() for turn in turns))
    _check_labels(file)
    return file


def session_of(sheet: Sheet, row: Row, roles: Roles) -> str:
    session = cell_of(row, roles.session)
    if roles.session and not session:
        raise FenleiError(
            f"{sheet.grid.where(row.number)}: the session is empty. Every turn needs one: fill it down"
        )
    return session


def _refuse_twins(sheet: Sheet, roles: Roles, reading: Reading) -> None:
    used = [column.plain for column in roles.text]
    if not reading.text and (twins := [name for name in used if used.count(name) > 1]):
        where = sheet.grid.where(sheet.header_number or 1)
        raise FenleiError(f"{where}: two columns are named {twins[0]}. Choose by number, with --text")


def _names_roles(row: Row, roles: Roles) -> bool:
    text, labels = (plain(cell_of(row, columns[0])) for columns in (roles.text, roles.labels))
    return is_text(text) and bool(LABEL.fullmatch(labels))


def _refuse_shifted_cells(sheet: Sheet, roles: Roles, rows: list[Row]) -> None:
    """A separator too few or too many puts text in the labels' column, where it stands only once."""
    labels, width = (
        roles.labels[0],
        max(filled_width(sheet.names), *(each.place + 1 for each in roles.labels)),
    )
    may_lack_text = not sheet.has_header and labels.place == 0
    if not may_lack_text and width == len(sheet.names):
        return
    counts = Counter(cell_of(row, labels) for row in rows)
    for row in (row for row in rows if counts[cell_of(row, labels)] == 1):
        if may_lack_text and filled_width(row.cells) == 1:
            raise FenleiError(f"{sheet.grid.where(row.number)}: the row has one cell, not a label and a text")
        if filled_width(row.cells) > width:
            raise sheet.too_wide(row.number, width)


def _part(sheet: Sheet, row: Row, roles: Roles) -> str:
    name = cell_of(row, roles.split).lower()
    if name and name not in PART_NAMES:
        raise FenleiError(f"{sheet.grid.where(row.number)}: split is {name!r}, not train, dev or test")
    return PART_NAMES.get(name, "")


def _indicated(sheet: Sheet, row: Row, columns: list[Column]) -> Labels:
    names = []
    for column in columns:
        value = cell_of(row, column).lower()
        if value in YES:
            names.append(column.name)
        elif value not in NO:
            raise FenleiError(f"{sheet.grid.where(row.number)}: {column.name} is {value!r}, not 0 or 1")
    return label_set(names)


def _named_labels(
    sheet: Sheet, rows: list[Row], columns: list[Column], separator: str | None, known: Collection[str]
) -> list[Labels]:
    first_rows: dict[str, int] = {}
    lists: dict[str, Labels] = {}
    cells = [[cell_of(row, column) for column in columns] for row in rows]
    for row, texts in zip(rows, cells, strict=True):
        for column, text in zip(columns, texts, strict=True):
            if text in first_rows or text in lists:
                continue
            cell = row.cells[column.place]
            if isinstance(cell, dict) or (
                isinstance(cell, list) and any(isinstance(each, dict) for each in cell)
            ):
                raise FenleiError(f"{sheet.grid.where(row.number)}: a label is an object, not a name")
            if (names := listed(cell)) is None:
                first_rows[text] = row.number
            else:
                lists[text] = names
    by_cell = lists | split_labels(first_rows, separator, known, sheet.grid.where)
    if len(columns) == 1:
        return [by_cell[text] for (text,) in cells]
    return [label_set(name for text in texts for name in by_cell[text]) for texts in cells]


def _check_labels(file: LabelledFile) -> None:
    source, column = file.sheet.grid.source, file.roles.labels[0].name
    if not file.label_counts:
        raise FenleiError(f"{source} has no labelled rows: the column {column} is empty")
    if len(file.label_counts) > limits.LABELS:
        raise FenleiError(
            f"{source} has {len(file.label_counts):,} different labels, and the limit is {limits.LABELS:,}. "
            f"If the column {column} is not the labels, choose with --labels"
        )
