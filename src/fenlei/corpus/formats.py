"""A reader for the format of each public corpus."""

import csv
import io
import json
import re
import tarfile
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from fenlei.corpus.table import Example, label_set
from fenlei.errors import FenleiError
from fenlei.limits import check_unpacked

Paths = Sequence[Path]

_FUDAN_MEMBER = re.compile(r"(?:^answer|/naive_bayes/data)/C\d+-(\w+)/([^/]+)\.txt$")
_FUDAN_BODY_MARK = re.compile(r"【\s*正\s*文\s*】")
# What gives the label away also stands in some bodies, and in articles that have no catalogue.
_FUDAN_CLASS_MARK = re.compile(
    r"【\s*(?:分\s*类\s*名|文\s*献\s*号|原文出处|原刊..|复印期号)\s*】.*|"
    r"(?:中图法?|中国)?分\s*类\s*号[\s】］\]:：]*[ -~！-～　]*"
)
_WRAPPED_LINE = re.compile(r"(?<=[^\x00-\x7f\s])\s*\n\s*(?=[^\x00-\x7f\s])")


def _content(path: Path) -> bytes:
    """A file's bytes, or those of what a zip holds."""
    if path.suffix != ".zip":
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        check_unpacked(sum(member.file_size for member in archive.infolist()), path)
        names = [name for name in sorted(archive.namelist()) if not name.startswith("__MACOSX")]
        return b"".join(map(archive.read, names))


def _lines(content: bytes) -> Iterator[tuple[int, str]]:
    # Split as bytes: titles hold characters that str.splitlines takes for line ends.
    for number, line in enumerate(io.BytesIO(content), start=1):
        if line.strip():
            yield number, line.decode("utf-8-sig").rstrip("\r\n")


def _fields(path: Path, content: bytes, separator: str, least: int) -> Iterator[list[str]]:
    for number, line in _lines(content):
        fields = line.split(separator)
        if len(fields) < least:
            raise FenleiError(f"{path}, line {number}: expected {least} fields joined by {separator!r}")
        yield fields


def read_divorce(paths: Paths) -> Iterator[Example]:
    for path, part in zip(paths, ("train", "test"), strict=True):
        for row, (*text, labels) in enumerate(_fields(path, _content(path), "\t", 2)):
            yield Example(f"{part}-{row}", "\t".join(text), label_set(labels.split(",")), split=part)


def read_toutiao(paths: Paths) -> Iterator[Example]:
    for path in paths:
        for article, _, label, title, *_ in _fields(path, _content(path), "_!_", 4):
            yield Example(article, title, (label,))


def read_toutiao_multilabel(paths: Paths) -> Iterator[Example]:
    # The parts are pieces of one file, so a line may run from one into the next.
    content = b"".join(map(_content, paths))
    for article, categories, title, *_ in _fields(paths[0], content, "|,|", 3):
        yield Example(article, title, label_set(path.split("/")[0] for path in categories.split(",")))


def read_tnews(paths: Paths) -> Iterator[Example]:
    with zipfile.ZipFile(paths[0]) as archive:
        for part in ("train", "test"):
            for number, line in _lines(archive.read(f"tnews_public/{part}.json")):
                row = json.loads(line)
                yield Example(f"{part}-{number}", row["sentence"], (row["label_desc"],), split=part)


def read_baike(paths: Paths) -> Iterator[Example]:
    for path in paths:
        for _, line in _lines(_content(path)):
            row = json.loads(line)
            yield Example(str(row["qid"]), row["title"], label_set(row["category"].split("-")[:1]))


def read_baike_excerpt(paths: Paths) -> Iterator[Example]:
    for number, row in enumerate(csv.DictReader(line for _, line in _lines(_content(paths[0])))):
        yield Example(str(number), row["ques"].replace(" ", ""), label_set([row["label"]]))


def read_fudan(paths: Paths, keep_catalogue: bool) -> Iterator[Example]:
    examples = []
    with tarfile.open(paths[0]) as archive:
        for member in archive:
            check_unpacked(member.offset_data + member.size, paths[0])
            if (match := _FUDAN_MEMBER.search(member.name)) and (stream := archive.extractfile(member)):
                text = stream.read().decode("gb18030", errors="ignore").replace("\0", "")
                if not keep_catalogue:
                    text = _FUDAN_CLASS_MARK.sub("", _FUDAN_BODY_MARK.split(text, maxsplit=1)[-1])
                # The articles are wrapped at a fixed width, in the middle of words.
                examples.append(Example(match[2], _WRAPPED_LINE.sub("", text).strip(), (match[1],)))
    # The two archives order their files differently.
    yield from sorted(examples)


def read_companies(paths: Paths, level: int) -> Iterator[Example]:
    profiles = pd.read_excel(paths[0], engine="calamine", dtype=str).fillna("")
    classes = pd.read_csv(paths[1], dtype=str).dropna(subset="industry")
    industries = dict(zip(classes["code"], classes["industry"], strict=True))
    for code, profile, business in profiles[["ts_code", "公司简介", "主营业务"]].itertuples(index=False):
        number, _, exchange = code.lower().partition(".")
        if industry := industries.get(f"{exchange}.{number}"):
            yield Example(code, f"{profile}\n{business}", (industry[0] if level == 1 else industry,))


def read_crosswoz(paths: Paths) -> Iterator[Example]:
    for path, part in zip(paths, ("train", "test"), strict=True):
        for number, dialogue in json.loads(_content(path)).items():
            session = f"{part}-{number}"
            for turn, message in enumerate(dialogue["messages"]):
                acts = label_set(f"{intent}-{domain}" for intent, domain, *_ in message["dialog_act"])
                labels = acts if message["role"] == "usr" else None
                yield Example(
                    f"{session}-{turn}", message["content"], labels, session, turn, message["role"], part
                )
