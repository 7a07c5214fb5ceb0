"""How a file is read, before any cleaning."""

from typing import Any, cast, get_args

from fenlei.config.params import validate
from fenlei.config.reading import Reading, Task
from fenlei.corpus.reading.columns import Column, Roles
from fenlei.corpus.reading.labelled import LabelledFile, read_labelled
from fenlei.corpus.reading.sheet import Sheet, Source
from fenlei.corpus.table import is_labelled
from fenlei.errors import FenleiError


def inspect(file: Source, *, task: str | None = None, **reading: Any) -> dict[str, Any]:
    """What a file holds. The result is the same however the file is spelled."""
    return contents(read_labelled(file, validate(Reading, reading)), task)


def contents(file: LabelledFile, task: str | None) -> dict[str, Any]:
    table, labelled = file.table, is_labelled(file.table)
    unlabelled = int((~labelled).sum())
    context = unlabelled if file.roles.session else 0
    return {
        "rows": int(labelled.sum()) + context,
        "task": task_of(file, task),
        "multi_label": bool((table.loc[labelled, "labels"].map(len) != 1).any()),
        "labels": file.label_counts,
        "unlabelled": unlabelled - context,
        "dialogues": table["session"].nunique() if file.roles.session else 0,
        "context_turns": context,
    }


def task_of(file: LabelledFile, told: str | None) -> Task:
    if told not in (None, *get_args(Task)):
        raise FenleiError(f"there is no task {told!r}: choose from {', '.join(get_args(Task))}")
    if told == "dialogue" and not file.roles.session:
        raise FenleiError(
            f"{file.sheet.grid.source}: dialogues need a session column. Name it with --session"
        )
    return cast(Task, told) or file.task


def describe_columns(sheet: Sheet, roles: Roles) -> str:
    def named(columns: list[Column], joint: str) -> str:
        if len(columns) > 5:
            return f"{len(columns)} columns, {columns[0].name} to {columns[-1].name}"
        return joint.join(
            each.name if sheet.has_header and each.name else f"column {each.place + 1}" for each in columns
        )

    found = {"text": named(roles.text, " + "), "labels": named(roles.labels, ", ")}
    found |= {
        role: named([column], "")
        for role in ("session", "speaker", "split")
        if (column := getattr(roles, role))
    }
    header = f", header in {sheet.grid.unit} {sheet.header_number}" if sheet.header_number else ""
    columns = "; ".join(f"{role}: {names}" for role, names in found.items() if names)
    return (
        f"{sheet.grid.source} ({sheet.grid.format}{header if sheet.has_header else ', no header'})\n{columns}"
    )


def describe(file: LabelledFile, task: str | None) -> str:
    found = contents(file, task)
    rows = f"{found['rows']:,} rows"
    if found["dialogues"]:
        rows += f" in {found['dialogues']:,} dialogues, {found['context_turns']:,} of them only context"
    kind = "any number a row" if found["multi_label"] else "one a row"
    lines = [
        describe_columns(file.sheet, file.roles),
        f"task: {found['task']}; {rows}; {len(found['labels']):,} labels, {kind}",
    ]
    if found["unlabelled"]:
        lines.append(
            f"set aside without a label: {found['unlabelled']:,} more. If that means that no label applies, "
            "say --unlabelled none. If they are turns of dialogues, name the column with --session"
        )
    return "\n".join(lines)
