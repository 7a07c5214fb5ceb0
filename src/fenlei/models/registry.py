"""The one table from names to models."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from fenlei.config.settings import Settings
from fenlei.errors import FenleiError
from fenlei.text.dialogues import DialogueFeaturizer
from fenlei.text.documents import DocumentFeaturizer
from fenlei.text.encoding import Featurizer
from fenlei.text.tokens import TokenFeaturizer
from fenlei.training.objective import Network


@dataclass(frozen=True)
class Model:
    network: str  # "file:class", imported on use, since transformers takes seconds to import
    featurizer: type[Featurizer]
    sections: tuple[str, ...]  # the settings that it reads, beside `clean`

    def build(self, settings: Settings, featurizer: Featurizer, label_count: int) -> Network:
        network: Callable[..., Network] = resolve_name(f"fenlei.models.{self.network}")
        return network(settings, featurizer, label_count)

    def own_settings(self, settings: Settings) -> dict[str, Any]:
        return settings.model_dump(include={"clean", *self.sections})


MODELS = {
    "pinyin_gan": Model(
        "pinyin_gan:PinyinBert", TokenFeaturizer, ("pinyin", "encoder", "sampler", "pinyin_gan")
    ),
    "hman": Model("hman:Hman", DocumentFeaturizer, ("hman",)),
    "hcnngru": Model("hcnngru:Hcnngru", DialogueFeaturizer, ("hcnngru",)),
}


def find_model(name: str) -> Model:
    if name not in MODELS:
        raise FenleiError(f"there is no model {name!r}: choose from {', '.join(MODELS)}")
    return MODELS[name]
