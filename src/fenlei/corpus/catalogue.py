"""The public corpora, by name."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from fenlei.corpus import formats, sources
from fenlei.corpus.fetch import PublicFile
from fenlei.corpus.table import Example


@dataclass(frozen=True)
class PublicCorpus:
    files: Sequence[PublicFile]
    read: Callable[[Sequence[Path]], Iterable[Example]]
    rows: range | None = None  # checked in place of a checksum, where none can be pinned
    distinct: tuple[str, ...] = ()  # only the first of the rows that agree in these columns is kept
    top_labels: int | None = None  # only this many of the commonest labels are kept


_FUDAN_ROWS = range(9_833, 9_834)

CATALOGUE = {
    "divorce": PublicCorpus(sources.DIVORCE, formats.read_divorce),
    "toutiao": PublicCorpus(sources.TOUTIAO, formats.read_toutiao, distinct=("text", "labels")),
    "toutiao_full": PublicCorpus([sources.TOUTIAO_FULL], formats.read_toutiao, range(382_688, 382_689)),
    "tnews": PublicCorpus([sources.TNEWS], formats.read_tnews),
    "toutiao_multilabel": PublicCorpus(
        [sources.TOUTIAO_MULTILABEL], formats.read_toutiao_multilabel, top_labels=28
    ),
    "toutiao_multilabel_full": PublicCorpus(
        sources.TOUTIAO_MULTILABEL_FULL,
        formats.read_toutiao_multilabel,
        range(2_900_000, 3_000_000),  # its maker gives a round figure, 2,914,000
        top_labels=28,
    ),
    "baike": PublicCorpus([sources.BAIKE], formats.read_baike_excerpt, top_labels=24),
    "baike_full": PublicCorpus(
        sources.BAIKE_FULL, formats.read_baike, range(570_000, 2_000_000), top_labels=24
    ),
    "fudan": PublicCorpus(
        [sources.FUDAN], partial(formats.read_fudan, keep_catalogue=False), _FUDAN_ROWS, distinct=("text",)
    ),
    "fudan_as_published": PublicCorpus(
        [sources.FUDAN], partial(formats.read_fudan, keep_catalogue=True), _FUDAN_ROWS
    ),
    "companies": PublicCorpus(sources.COMPANIES, partial(formats.read_companies, level=1)),
    "companies_level2": PublicCorpus(sources.COMPANIES, partial(formats.read_companies, level=2)),
    "crosswoz": PublicCorpus(sources.CROSSWOZ, formats.read_crosswoz),
}
