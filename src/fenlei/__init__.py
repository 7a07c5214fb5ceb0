"""Chinese text classification."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from fenlei.errors import FenleiError

if TYPE_CHECKING:
    from fenlei.classifier.classifier import Classifier

__all__ = ["FenleiError", "load"]


def load(folder: str | Path, device: str = "auto") -> Classifier:
    """Open a saved classifier."""
    # Imported here so that `import fenlei` stays instant.
    try:
        from fenlei.classifier.storage import load_classifier
    except ModuleNotFoundError as error:
        raise FenleiError(f"loading a classifier needs {error.name}: install fenlei's train extra") from None
    return load_classifier(Path(folder), device)
