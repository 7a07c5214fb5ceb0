"""Finding the row that names the columns."""

from statistics import median

from fenlei.corpus.reading import names
from fenlei.corpus.reading.grid import Grid, Row
from fenlei.corpus.reading.labels import ANY_SEPARATOR
from fenlei.errors import FenleiError

HEADER_WITHIN_ROWS = 20
_SURE_NAME_BYTES, _LONGEST_NAME_BYTES = 12, 30  # four Chinese characters, and ten


def find_header(grid: Grid, head: list[Row], expected: set[str], told: bool | None) -> Row | None:
    """`expected` holds column names that the caller looks for. `told` is the user's word."""
    if told is False or not head:
        return None
    filled = [sum(map(bool, row.cells)) for row in head]
    if max(filled) == 1 and len({len(row.cells) for row in head}) == 1:
        return _header_of_one_column(grid, head, expected, told)
    for place, row in enumerate(head[:HEADER_WITHIN_ROWS]):
        cells = [names.plain(cell) for cell in row.cells if cell]
        has_text = any(cell in expected or names.is_text(cell) for cell in cells)
        has_labels = any(cell in expected or names.LABEL_LIKE.fullmatch(cell) for cell in cells)
        # One name alone could be a label, such as 问题, so then it takes more to call the rows above a title.
        if len(cells) > 1 and has_text and has_labels and not _recurs(row, head[place + 1 :]):
            return row
    # A title fills fewer cells than the rows of the table.
    least = min(max(2, (median(filled) + 1) // 2), max(filled))
    place = next(place for place, count in enumerate(filled) if count >= least)
    row, below = head[place], head[place + 1 :]
    return row if told or _names_columns(grid, row, below, expected) else None


def _header_of_one_column(grid: Grid, head: list[Row], expected: set[str], told: bool | None) -> Row | None:
    # In plain lines, a later one that reads 评论 is a text like the others.
    for row in head[: 3 if grid.tabular else 1]:
        name = names.plain("".join(row.cells))
        if name in expected or names.TEXT.fullmatch(name):
            return row
    first = names.plain("".join(head[0].cells))
    return head[0] if told or (grid.tabular and names.is_text(first)) else None


def _names_columns(grid: Grid, row: Row, below: list[Row], expected: set[str]) -> bool:
    """A header repeats nothing below it, and is shorter than the texts."""
    cells = [names.plain(cell) for cell in row.cells]
    numbered = [str(place) for place in range(len(cells))]  # as pandas writes unnamed columns
    if any(cell in expected for cell in cells) or cells in (numbered, ["", *numbered[:-1]]):
        return True
    known = any(names.TEXT.fullmatch(cell) or names.LABEL_LIKE.fullmatch(cell) for cell in cells)
    if not below:
        return known
    columns = [
        [each.cells[place] for each in below if place < len(each.cells)] for place in range(len(cells))
    ]
    sizes = [sorted(len(cell.encode()) for cell in column if cell) or [0] for column in columns]
    longest = max(range(len(cells)), key=lambda place: median(sizes[place]))
    size = len(row.cells[longest].encode())
    if names.is_text(cells[longest]):
        return True
    if size > _LONGEST_NAME_BYTES or _recurs(row, below):
        return False
    if known or any(map(names.IDENTIFIER.fullmatch, cells)):
        return True
    if any(cell.isdecimal() for cell in cells):
        return False
    if size <= _SURE_NAME_BYTES and size < sizes[longest][len(sizes[longest]) // 20]:
        return True
    raise FenleiError(
        f"{grid.where(row.number)}: is {' | '.join(row.cells)!r} a header or an example? "
        "Say which with --header or --no-header"
    )


def _recurs(row: Row, below: list[Row]) -> bool:
    """Whether a cell comes again in its column, as labels do. A header may be repeated whole."""
    own = [set(ANY_SEPARATOR.split(cell)) - {""} for cell in row.cells]
    return any(
        pieces.intersection(ANY_SEPARATOR.split(cell))
        for other in below
        if other.cells != row.cells
        for pieces, cell in zip(own, other.cells, strict=False)
    )
