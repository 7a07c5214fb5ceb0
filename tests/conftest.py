import string

import pytest
from hypothesis import settings as hypothesis_settings
from support import CHARACTERS, TINY, as_frame, dialogues, texts

import fenlei
from fenlei.config.params import merge, validate
from fenlei.config.settings import Settings

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=100
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_real_corpora(monkeypatch, tmp_path):
    monkeypatch.delenv("FENLEI_CORPORA", raising=False)
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """A folder with a randomly initialised three-layer BERT."""
    import torch
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer

    folder = tmp_path_factory.mktemp("bert")
    plain = string.ascii_lowercase + string.digits
    tokens = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *CHARACTERS,
        *plain,
        *",.!?。[]",
        "nba",
        "##phone",
    ]
    tokens += [f"##{character}" for character in plain]
    BertTokenizer(
        {token: number for number, token in enumerate(tokens)}, do_lower_case=False
    ).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(tokens),
        hidden_size=32,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=64,
        initializer_range=0.1,
    )
    model = BertForMaskedLM(config)
    torch.nn.init.normal_(model.cls.predictions.bias)
    model.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def settings(tiny):
    """Makes settings for tiny models, with overrides by section."""
    return lambda **overrides: validate(Settings, merge(tiny, overrides))


@pytest.fixture(scope="session")
def tiny(tiny_bert):
    return merge(TINY, {"encoder": {"name": str(tiny_bert)}})


@pytest.fixture(scope="session")
def topics(tmp_path_factory):
    """A saved svm that gives one topic or more."""
    folder = tmp_path_factory.mktemp("topics") / "model"
    fenlei.train(as_frame(texts(300, multi_label=True)), folder, model="svm")
    return folder


@pytest.fixture(scope="session")
def intents(tmp_path_factory, tiny):
    """A saved hcnngru, for which 还有呢 has the label of the customer's turn before."""
    folder = tmp_path_factory.mktemp("intents") / "model"
    fenlei.train(as_frame(dialogues(150)), folder, epochs=12, settings=tiny)
    return folder
