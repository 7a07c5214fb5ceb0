"""Reading a manifest that an earlier release wrote."""

from pathlib import Path
from typing import Any

from fenlei.config.params import merge
from fenlei.errors import FenleiError

FORMAT_VERSION = 3
# What each format added, with the values that stand for how things were before it.
_ADDED: dict[int, dict[str, Any]] = {
    2: {"calibration": {}, "reading": {}, "record": {}, "checksums": {}},
    3: {
        "blend": None,
        "settings": {
            "decisions": {"thresholds": "common"},
            "pinyin_gan": {"respell": False},
            "hman": {
                "word_encoder": None,
                "embedding_rate_share": 1.0,
                "residual": False,
                "sampled_share": 1.0,
                "sampled_sentences": 0,
            },
        },
    },
}


def up_to_date(manifest: dict[str, Any], folder: Path) -> dict[str, Any]:
    written = manifest["format_version"]
    if written > FORMAT_VERSION:
        raise FenleiError(
            f"{folder} has format version {written}, and this fenlei reads up to {FORMAT_VERSION}. "
            "Upgrade fenlei"
        )
    for version, added in _ADDED.items():
        if version > written:
            manifest = merge(added, manifest)
    return manifest
