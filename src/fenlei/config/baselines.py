"""The baselines' sections of params.yaml, which explains each key."""

from typing import Annotated, Literal

from pydantic import Field

from fenlei.config.sections import Count, Embedded, PartialShare, Rate, Section, Size, Sizes, Training

Unit = Literal["word", "character"]
Rates = Annotated[list[Rate], Field(min_length=1)]


class Bert(Training):
    epochs: Size = 3
    clip_norm: Rate = 1.0
    pooling: Literal["mean", "cls"] = "mean"


class BertContext(Section):
    turns: Size = 3


class Gudn(Training):
    epochs: Size = 3
    learning_rate: Rate = 3e-4
    clip_norm: Rate = 1.0
    pooled_layers: Size = 10
    feature_size: Size = 768


class Flat(Embedded):
    """A model that reads a text as one sequence."""

    patience: Size = 5
    dropout: PartialShare = 0.5
    word2vec_epochs: Count = 10
    token_dropout: PartialShare = 0.1
    unit: Unit = "word"
    max_length: Size = 1000


class TextCnn(Flat):
    learning_rate: Rate = 2e-3
    filter_widths: Sizes = Field(default=[3, 4, 5])
    filters: Size = 100


class TextRnn(Flat):
    learning_rate: Rate = 3e-3
    token_dropout: PartialShare = 0.3
    hidden_size: Size = 100


class XmlCnn(Flat):
    max_length: Size = 500
    filter_widths: Sizes = Field(default=[2, 4, 8])
    filters: Size = 128
    chunks: Size = 2
    bottleneck_size: Size = 512


class Sgm(Flat):
    clip_norm: Rate = 10.0
    max_length: Size = 500
    encoder_size: Size = 256
    decoder_size: Size = 512
    beam: Size = 5


class Seq2Set(Section):
    epochs: Size = 3
    learning_rate: Rate = 1e-5


class Tfidf(Section):
    """A model on TF-IDF. Its own key lists values, of which the best on dev is kept."""

    unit: Unit = "word"
    longest_ngram: Size = 1
    min_count: Size = 1
    max_vocabulary: Size = 100_000
    max_length: Size = 100_000


class Svm(Tfidf):
    unit: Unit = "character"
    longest_ngram: Size = 3
    max_vocabulary: Size = 1_000_000
    cost: Rates = Field(default=[0.3, 1.0, 3.0])


class NaiveBayes(Tfidf):
    smoothing: Rates = Field(default=[0.001, 0.01, 0.1, 0.3, 1.0])


class Tree(Tfidf):
    leaf_size: Sizes = Field(default=[1, 3, 10])


class Knn(Tfidf):
    neighbours: Sizes = Field(default=[1, 3, 5, 10, 20, 40, 80])
