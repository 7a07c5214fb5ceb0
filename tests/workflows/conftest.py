import pytest
from support import TINY, as_frame, dialogues, texts

import fenlei
from fenlei.config.params import merge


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
