"""Everything that decides how one model is trained. The defaults are for real data.

params.yaml explains each key.
"""

from typing import Annotated, Literal, Self

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, field_validator, model_validator

from fenlei.config import baselines
from fenlei.config.sections import (
    Count,
    Embedded,
    PartialShare,
    PositiveShare,
    Rate,
    Section,
    Share,
    Size,
    Sizes,
    Training,
    Weight,
)

_BERT = "google-bert/bert-base-chinese"


class Clean(Section):
    strip_html: bool = True
    strip_urls: bool = True
    strip_mentions: bool = True
    fold_width: bool = True
    lowercase: bool = True
    simplify: bool = True
    drop_letterless: bool = True
    user_dictionary: str | None = None
    stop_words: str | None = None


class Decisions(Section):
    thresholds: Literal["by_rarity", "common", "half"] = "by_rarity"


class Pinyin(Section):
    reading: Literal["character", "phrase"] = "character"


class Encoder(Section):
    name: str = _BERT
    layers: Size = 12
    max_length: Annotated[int, Field(ge=3, strict=True)] = 128
    frozen_layers: Count | Literal["half"] = 0
    train_embeddings: bool = False
    thaw_at: PartialShare = 0.1
    learning_rate: Rate = 1e-4

    @field_validator("frozen_layers", mode="wrap")
    @classmethod
    def _one_message(cls, value: object, validate: ValidatorFunctionWrapHandler) -> object:
        try:
            return validate(value)
        except ValidationError:
            raise ValueError(f"write a number of layers, or half, not {value!r}") from None

    @property
    def frozen_count(self) -> int:
        return self.layers // 2 if self.frozen_layers == "half" else self.frozen_layers

    @model_validator(mode="after")
    def _freezes_only_what_exists(self) -> Self:
        if self.frozen_count > self.layers:
            raise ValueError("encoder.frozen_layers is more than encoder.layers")
        return self


class Sampler(Section):
    mode: Literal["easiest", "random"] = "easiest"
    easy_ratio: PositiveShare = 0.3
    start_extra: PartialShare = 0.0
    decay: PositiveShare = 0.1
    decay_every: PositiveShare = 0.2
    score_clip: Annotated[float, Field(ge=0, lt=0.5)] = 0.01

    @model_validator(mode="after")
    def _starts_within_the_pool(self) -> Self:
        if self.easy_ratio + self.start_extra > 1:
            raise ValueError("sampler.easy_ratio plus sampler.start_extra is more than 1")
        return self


class PinyinGan(Training):
    epochs: Size = 3
    clip_norm: Rate = 1.0
    typo_rate: Share = 0.05
    respell: bool = True
    use_pinyin: bool = True
    pinyin_size: Size = 128
    pinyin_width: Annotated[Size, Field(le=8)] = 2
    fusion_learning_rate: Rate = 1e-4
    pooled_layers: Size = 1
    generators: Count = 5
    generator_share: PositiveShare = 0.25
    mask_rate: PositiveShare = 0.15
    gumbel_temperature: Rate = 1.0
    adversarial_weight: Weight = 0.1
    real_fake_weight: Weight = 0.3
    fake_labels: Literal["ignore", "source", "all_off"] = "ignore"


class Hman(Embedded):
    patience: Size = 10
    learning_rate: Rate = 3e-3
    dropout: PartialShare = 0.5
    label_weight_power: Weight = 0.25
    token_dropout: PartialShare = 0.3
    word2vec_epochs: Count = 3
    word_encoder: str | None = _BERT
    embedding_rate_share: PositiveShare = 0.2
    hidden_size: Size = 100
    residual: bool = True
    local_weight: Share = 0.2
    max_sentences: Size = 40
    max_words: Size = 40
    sampled_share: PositiveShare = 0.6
    sampled_sentences: Count = 20


class Hcnngru(Embedded):
    epochs: Size = 20
    patience: Size = 10
    batch_size: Size = 128
    learning_rate: Rate = 2e-3
    dropout: PartialShare = 0.3
    embedding_size: Size = 150
    max_length: Size = 100
    turn_encoder: Literal["cnn", "gru", "lstm"] = "cnn"
    filter_widths: Sizes = Field(default=[2, 3, 4])
    filters: Size = 100
    attention_size: Size = 100
    hidden_size: Size = 201
    speaker_size: Count = 16
    context: bool = True
    readout: Literal["last", "attention"] = "last"


class Settings(Section):
    device: Annotated[str, Field(pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")] = "auto"
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"
    deterministic: bool = False
    processes: Size = 1
    compile: bool = False
    checkpoint_seconds: Weight = 120.0
    clean: Clean = Clean()
    decisions: Decisions = Decisions()
    pinyin: Pinyin = Pinyin()
    encoder: Encoder = Encoder()
    sampler: Sampler = Sampler()
    pinyin_gan: PinyinGan = PinyinGan()
    hman: Hman = Hman()
    hcnngru: Hcnngru = Hcnngru()
    bert: baselines.Bert = baselines.Bert()
    bert_context: baselines.BertContext = baselines.BertContext()
    gudn: baselines.Gudn = baselines.Gudn()
    xml_cnn: baselines.XmlCnn = baselines.XmlCnn()
    sgm: baselines.Sgm = baselines.Sgm()
    seq2set: baselines.Seq2Set = baselines.Seq2Set()
    textcnn: baselines.TextCnn = baselines.TextCnn()
    textrnn: baselines.TextRnn = baselines.TextRnn()
    svm: baselines.Svm = baselines.Svm()
    bernoulli_nb: baselines.NaiveBayes = baselines.NaiveBayes()
    multinomial_nb: baselines.NaiveBayes = baselines.NaiveBayes()
    id3: baselines.Tree = baselines.Tree()
    cart: baselines.Tree = baselines.Tree()
    knn: baselines.Knn = baselines.Knn()
