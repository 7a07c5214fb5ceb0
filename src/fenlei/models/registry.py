"""The one table from names to models."""

from __future__ import annotations

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from fenlei.config.sections import Section
from fenlei.config.settings import Settings
from fenlei.errors import FenleiError

if TYPE_CHECKING:
    from fenlei.text.encoding import Featurizer
    from fenlei.training.objective import Network


@dataclass(frozen=True)
class Model:
    """Classes are named as "file:class" and imported on use, since their libraries take seconds to import."""

    network: str  # in fenlei.models
    reader: str  # a featurizer in fenlei.text
    section: str  # the settings that both are given as their own
    other_sections: tuple[str, ...] = ()  # what else they read, beside `clean` and `decisions`

    @property
    def featurizer(self) -> type[Featurizer]:
        return resolve_name(f"fenlei.text.{self.reader}")

    @property
    def sections(self) -> tuple[str, ...]:
        return (*self.other_sections, self.section)

    @property
    def on_bert(self) -> bool:
        return "encoder" in self.other_sections

    def own(self, settings: Settings) -> Section:
        return getattr(settings, self.section)

    def reads_words(self, settings: Settings) -> bool:
        return self.featurizer.reads_words(self.own(settings))

    def build(self, settings: Settings, featurizer: Featurizer, label_count: int) -> Network:
        network = resolve_name(f"fenlei.models.{self.network}")
        return network(settings, self.own(settings), featurizer, label_count)

    def own_settings(self, settings: Settings) -> dict[str, Any]:
        return settings.model_dump(include={"clean", "decisions", *self.sections})


_TOKENS = "tokens:TokenFeaturizer"
_RESPELLED = "respelled:RespellingFeaturizer"
_DOCUMENTS = "documents:DocumentFeaturizer"
_SEQUENCES = "sequences:SequenceFeaturizer"
_TFIDF = "tfidf:TfidfFeaturizer"

MODELS = {
    "pinyin_gan": Model("pinyin_gan:PinyinBert", _RESPELLED, "pinyin_gan", ("pinyin", "encoder", "sampler")),
    "hman": Model("hman:Hman", _DOCUMENTS, "hman"),
    "hcnngru": Model("hcnngru:Hcnngru", "dialogues:DialogueFeaturizer", "hcnngru"),
    "bert": Model("bert:Bert", _TOKENS, "bert", ("encoder",)),
    "bert_context": Model("bert:Bert", "context:ContextFeaturizer", "bert", ("encoder", "bert_context")),
    "gudn": Model("gudn:Gudn", _TOKENS, "gudn", ("encoder",)),
    "xml_cnn": Model("xml_cnn:XmlCnn", _SEQUENCES, "xml_cnn"),
    "sgm": Model("sgm:Sgm", _SEQUENCES, "sgm"),
    "seq2set": Model("seq2set:Seq2Set", _SEQUENCES, "sgm", ("seq2set",)),
    "han": Model("hman:Han", _DOCUMENTS, "hman"),
    "textcnn": Model("textcnn:TextCnn", _SEQUENCES, "textcnn"),
    "textrnn": Model("textrnn:TextRnn", _SEQUENCES, "textrnn"),
    "svm": Model("linear:Svm", _TFIDF, "svm"),
    "bernoulli_nb": Model("linear:BernoulliBayes", _TFIDF, "bernoulli_nb"),
    "multinomial_nb": Model("linear:MultinomialBayes", _TFIDF, "multinomial_nb"),
    "id3": Model("tree:Id3", _TFIDF, "id3"),
    "cart": Model("tree:Cart", _TFIDF, "cart"),
    "knn": Model("knn:Knn", _TFIDF, "knn"),
}


def find_model(name: str) -> Model:
    if name not in MODELS:
        raise FenleiError(f"there is no model {name!r}: choose from {', '.join(MODELS)}")
    return MODELS[name]
