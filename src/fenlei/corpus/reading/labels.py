"""From cells to labels."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from itertools import pairwise
from typing import Any

from fenlei.corpus.reading.grid import as_text
from fenlei.corpus.table import Labels, label_set
from fenlei.errors import FenleiError

ANY_SEPARATOR = re.compile("[|｜,，、;；]")
YES = frozenset(("1", "1.0", "true", "yes", "y", "是", "√", "✓"))
NO = frozenset(("0", "0.0", "false", "no", "n", "否", ""))
_BARS = re.compile("[|｜]")
_MARKS = (",，", "、", ";；", "\n")
_WRITTEN_LIST = re.compile(r"""\[\s*(?:['"\d].*)?\]""", re.DOTALL)


def listed(cell: Any) -> Labels | None:
    """The labels of a cell that is a list, or that spells one as Python and JSON do."""
    if isinstance(cell, str) and _WRITTEN_LIST.fullmatch(cell.strip()):
        try:
            cell = ast.literal_eval(cell.strip())
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return None
    return label_set(map(as_text, cell)) if isinstance(cell, list) else None


def split_labels(
    cells: dict[str, int], separator: str | None, known: Collection[str], where: Callable[[int], str]
) -> dict[str, Labels]:
    """The labels of each distinct cell, given with its first row. `known` holds a trained model's labels.

    Punctuation may join labels (财经、科技) or be part of one (农、林、牧、渔业).
    """
    if separator:
        return {cell: label_set(cell.split(separator)) for cell in cells}
    by_bars = {cell: (cell,) if cell in known else label_set(_BARS.split(cell)) for cell in cells}
    whole = {name for names in by_bars.values() for name in names} | set(known)
    unsure = whole - set(known)
    any_mark = _pattern(_MARKS)
    if any(len(names) > 1 for names in by_bars.values()):
        # Bars are this file's way, so another mark counts only between labels that are certain.
        pieces = {name: label_set(any_mark.split(name)) for name in unsure}
        pieces = {name: found for name, found in pieces.items() if whole.issuperset(found)}
    else:
        joining = _joining_marks(whole, unsure)
        if not joining and not known and (doubtful := [cell for cell in cells if any_mark.search(cell)]):
            raise FenleiError(
                f"{where(cells[doubtful[0]])}: is {doubtful[0]!r} one label or several? Set --label-sep to "
                "the mark that joins labels, or to '|' if none does"
            )
        pieces = {name: label_set(_pattern(joining).split(name)) for name in unsure} if joining else {}
    return {
        cell: label_set(piece for name in names for piece in pieces.get(name, (name,)))
        for cell, names in by_bars.items()
    }


def _joining_marks(whole: set[str], unsure: set[str]) -> list[str]:
    """A mark joins labels if what stands on its two sides mostly comes up apart too."""
    uses: Counter[str] = Counter()
    together: Counter[tuple[str, str]] = Counter()
    sides: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for name in whole:
        pieces = [piece.strip() for piece in _pattern(_MARKS).split(name)]
        uses.update(pieces)
        together.update(pairwise(pieces))
        for form, pair in zip(_pattern(_MARKS).findall(name), pairwise(pieces), strict=True):
            if name in unsure:
                sides[next(mark for mark in _MARKS if form in mark)].add(pair)

    def come_apart(pair: tuple[str, str]) -> bool:
        return "" in pair or any(uses[piece] > together[pair] for piece in pair)

    return [mark for mark, pairs in sides.items() if 2 * sum(map(come_apart, pairs)) >= len(pairs)]


def _pattern(marks: Iterable[str]) -> re.Pattern[str]:
    return re.compile(f"[{''.join(marks)}]")
