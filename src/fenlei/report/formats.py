"""A table of plain text, and its Markdown and LaTeX forms. A cell always stays text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

# An underscore inside a word means nothing to Markdown, and names such as pinyin_gan are full of them.
_MARKDOWN_MARKS = re.compile(r"[\\`*<>|&~$#]|\](?=[(:])|(?<![^\W_])_|_(?![^\W_])|(?<=\w):(?=//)|(?<=www)\.|@")
_LATEX_MARKS = str.maketrans(
    {mark: "\\" + mark for mark in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "−": "$-$",
        "→": r"$\to$",
        "Δ": r"$\Delta$",
    }
)
_LATEX_PREAMBLE = r"""% Compile with xelatex, or copy a table: it needs booktabs and longtable.
\documentclass{article}
\usepackage[a3paper, landscape, margin=15mm]{geometry}
\usepackage{booktabs, longtable, xeCJK}
\begin{document}
"""


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    header: list[str]
    rows: list[list[str]]


def markdown(table: Table, level: int = 2) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(map(_as_markdown, cells))} |"

    lines = [line(table.header), line(["---"] * len(table.header)), *map(line, table.rows)]
    return "\n\n".join(
        [f"{'#' * level} {_as_markdown(table.title)}", _as_markdown(table.note), "\n".join(lines)]
    )


def latex(table: Table) -> str:
    def line(cells: Iterable[str]) -> str:
        # The braces keep a leading [ or * from being read as an option of the command before.
        return "{}" + " & ".join(map(_as_latex, cells)) + r" \\"

    return "\n".join(
        [
            rf"\section*{{{_as_latex(table.title)}}}",
            _as_latex(table.note),
            rf"\begin{{longtable}}{{l{'r' * (len(table.header) - 1)}}}",
            r"\toprule",
            line(table.header),
            r"\midrule\endhead",
            *map(line, table.rows),
            r"\bottomrule",
            r"\end{longtable}",
        ]
    )


def markdown_document(introduction: str, tables: Iterable[Table]) -> str:
    return "\n\n".join(["# Results", _as_markdown(introduction), *map(markdown, tables)]) + "\n"


def latex_document(introduction: str, tables: Iterable[Table]) -> str:
    return "\n\n".join([_LATEX_PREAMBLE + _as_latex(introduction), *map(latex, tables), "\\end{document}\n"])


def _as_markdown(text: str) -> str:
    return _MARKDOWN_MARKS.sub(lambda mark: "\\" + mark[0], " ".join(text.split()))


def _as_latex(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX_MARKS).replace("--", "-{}-{}")
