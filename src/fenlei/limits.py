"""What fenlei refuses to read, so that no input can take all the time or memory."""

from pathlib import Path

from fenlei.errors import FenleiError

TEXT_CHARACTERS = 1_000_000
LINE_CHARACTERS = 8 * TEXT_CHARACTERS  # JSON may spend six on a character
LABELS = 5_000
UNPACKED_BYTES = 4_000_000_000
SHEET_CELLS = 100_000_000
TREE_CELLS = 50_000_000  # training rows × labels, for id3 and cart


def check_text(length: int, where: str) -> None:
    if length > TEXT_CHARACTERS:
        raise FenleiError(f"{where}: the text is longer than the limit of {TEXT_CHARACTERS:,} characters")


def check_unpacked(size: int, path: Path) -> None:
    if size > UNPACKED_BYTES:
        raise FenleiError(f"{path} unpacks to more than the limit of {UNPACKED_BYTES / 1e9:g} GB")
