"""Chinese text classification. Each command is a function here too."""

from __future__ import annotations

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from fenlei.errors import FenleiError, naming_extras

if TYPE_CHECKING:
    from fenlei.classifier.storage import load_classifier as load
    from fenlei.deploy.distilling import distill
    from fenlei.deploy.exporting import export
    from fenlei.deploy.serving import serve
    from fenlei.workflows.evaluating import evaluate
    from fenlei.workflows.explaining import explain
    from fenlei.workflows.inspecting import inspect
    from fenlei.workflows.predicting import predict
    from fenlei.workflows.training import train
    from fenlei.workflows.workspace import init

__all__ = [
    "FenleiError",
    "distill",
    "evaluate",
    "explain",
    "export",
    "init",
    "inspect",
    "load",
    "predict",
    "serve",
    "train",
]

# Imported on use, so that `import fenlei` stays instant.
_FUNCTIONS = {
    "distill": "deploy.distilling:distill",
    "evaluate": "workflows.evaluating:evaluate",
    "explain": "workflows.explaining:explain",
    "export": "deploy.exporting:export",
    "init": "workflows.workspace:init",
    "inspect": "workflows.inspecting:inspect",
    "load": "classifier.storage:load_classifier",
    "predict": "workflows.predicting:predict",
    "serve": "deploy.serving:serve",
    "train": "workflows.training:train",
}


def __getattr__(name: str) -> Any:
    if name not in _FUNCTIONS:
        raise AttributeError(f"module 'fenlei' has no attribute {name!r}")
    with naming_extras():
        return resolve_name(f"fenlei.{_FUNCTIONS[name]}")


def __dir__() -> list[str]:
    return __all__
