"""How a user's file is read. What is left unset is found from the file."""

import codecs
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from fenlei.config.sections import Section


def _as_name(value: Any) -> Any:
    return str(value) if isinstance(value, int) else value


def _as_list(value: Any) -> Any:
    return [] if value is None else [value] if isinstance(value, str | int) else value


def _text_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"there is no encoding {name!r}. Try utf-8, utf-16, gbk or big5") from None
    # Files that say GBK often hold characters that only its superset has.
    found = codecs.lookup(name).name
    return "gb18030" if found in ("gbk", "gb2312") else found


Column = Annotated[str, BeforeValidator(_as_name)]  # a name, or a number counted from 1
Columns = Annotated[list[Column], BeforeValidator(_as_list)]
Task = Literal["short", "document", "dialogue"]


class Reading(Section):
    text: Columns = Field(default_factory=list)
    labels: Columns = Field(default_factory=list)
    label_separator: Annotated[str, Field(min_length=1)] | None = None
    session: Column | None = None
    speaker: Column | None = None
    unlabelled: Literal["skip", "none"] | None = None  # unset is skip, or what a model was trained with
    sheet: Column | None = None
    header: bool | None = None
    encoding: Annotated[str, AfterValidator(_text_encoding)] | None = None

    def lasting(self) -> "Reading":
        """What is likely to hold for the next file too, and so is saved with a model."""
        return Reading(**self.model_dump(include=set(Reading.model_fields) - {"sheet", "header", "encoding"}))
