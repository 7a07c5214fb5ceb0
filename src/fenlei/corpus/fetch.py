"""Finding files: a user's in the data folder, public ones under FENLEI_CORPORA or at their address."""

import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from fenlei.errors import FenleiError

CORPORA_VARIABLE = "FENLEI_CORPORA"


@dataclass(frozen=True)
class PublicFile:
    name: str  # its path under FENLEI_CORPORA and in the cache
    url: str
    sha256: str | None = None
    by_hand: bool = False  # `url` is a page for a person, not the file


def github_url(repo: str, commit: str, path: str) -> str:
    return f"https://raw.githubusercontent.com/{repo}/{commit}/{quote(path)}"


def own_file(data_folder: Path, name: str) -> Path:
    """DVC watches only the data folder, so a file outside it could change unnoticed."""
    path = data_folder / name
    if Path(name).is_absolute() or ".." in Path(name).parts:
        raise FenleiError(f"{name} is outside data_folder ({data_folder}). Move it, or change data_folder")
    if not path.exists():
        raise FenleiError(f"{path} does not exist. Files are named from data_folder ({data_folder})")
    return path


def _local_copy(name: str) -> Path | None:
    folder = os.environ.get(CORPORA_VARIABLE)
    return path if folder and (path := Path(folder, name)).is_file() else None


def fetch(file: PublicFile) -> Path:
    import pooch  # comes with the pipeline extra

    remedy = f"Get it from {file.url} and save it as {file.name} in a folder that {CORPORA_VARIABLE} names"
    if path := _local_copy(file.name):
        if file.sha256 and pooch.file_hash(str(path)) != file.sha256:
            raise FenleiError(f"{path} does not have the expected checksum. {remedy}")
        return path
    if file.by_hand:
        raise FenleiError(f"{file.name} needs a download by hand. {remedy}")
    cached = Path(pooch.os_cache("fenlei"), file.name)
    try:
        return Path(pooch.retrieve(file.url, file.sha256, cached.name, cached.parent, progressbar=True))
    except (OSError, ValueError) as error:  # pooch raises ValueError for a wrong checksum
        raise FenleiError(f"could not download {file.name}: {error}\n{remedy}") from None
