"""The kinds of value and of section that the settings are built from."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Count = Annotated[int, Field(ge=0, strict=True)]
Size = Annotated[int, Field(ge=1, strict=True)]
Sizes = Annotated[list[Size], Field(min_length=1)]
Weight = Annotated[float, Field(ge=0)]
Rate = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(ge=0, le=1)]
PartialShare = Annotated[float, Field(ge=0, lt=1)]
PositiveShare = Annotated[float, Field(gt=0, le=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Training(Section):
    """The keys that every neural model has."""

    epochs: Size = 10
    patience: Size = 3
    batch_size: Size = 32
    accumulation: Size = 1
    learning_rate: Rate = 1e-3
    warmup: PartialShare = 0.1
    schedule: Literal["linear", "constant"] = "linear"
    weight_decay: Weight = 0.01
    clip_norm: Rate = 5.0
    dropout: PartialShare = 0.1
    focal_gamma: Weight = 0.0
    label_weight_power: Weight = 0.0
    typo_rate: Share = 0.0
    typo_share: Share = 0.5


class Embedded(Training):
    """A model that learns its own vocabulary and embeddings."""

    embedding_size: Size = 200
    min_count: Size = 2
    max_vocabulary: Size = 50_000
    word2vec_epochs: Count = 5
    word2vec_window: Size = 5
    token_dropout: PartialShare = 0.0
