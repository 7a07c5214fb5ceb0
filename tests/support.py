"""Toy corpora and tiny models for the tests."""

import json
from pathlib import Path
from random import Random

import numpy as np
import torch
from typer.testing import CliRunner

from fenlei.classifier.fitting import fit, prepare
from fenlei.cli.app import app
from fenlei.config.sections import Training
from fenlei.config.settings import Settings
from fenlei.corpus.table import Example, make_table
from fenlei.models.registry import MODELS
from fenlei.text.lexicon import Lexicon
from fenlei.training.devices import to_batch

ROOT = Path(__file__).parent.parent

TOPICS = {
    "体育": ["足球", "比赛", "冠军", "教练"],
    "财经": ["股票", "银行", "基金", "利率"],
    "科技": ["芯片", "手机", "软件", "电脑"],
}
FILLERS = ["今天", "我们", "最新", "消息", "发布", "关注", "公司", "工人"]
FOLLOW_UP = "还有呢"
CHARACTERS = sorted(set("".join([*sum(TOPICS.values(), FILLERS), FOLLOW_UP, "好的攻功中文走长"])))

_QUICK = {"epochs": 2, "batch_size": 16, "learning_rate": 0.01}
_EMBEDDED = _QUICK | {"embedding_size": 16, "word2vec_epochs": 0, "token_dropout": 0, "min_count": 1}
_SMALL = _EMBEDDED | {"hidden_size": 12}
_FLAT = _EMBEDDED | {"dropout": 0.1, "max_length": 50}
TINY = {
    "device": "cpu",
    "precision": "fp32",
    "encoder": {"layers": 3, "max_length": 32, "learning_rate": 0.003},
    "pinyin_gan": _QUICK | {"pinyin_size": 8, "respell": False},
    "hman": _SMALL | {"word_encoder": None, "embedding_rate_share": 1},
    "hcnngru": _SMALL | {"filters": 8, "attention_size": 8, "speaker_size": 4},
    "bert": _QUICK,
    "gudn": _QUICK | {"feature_size": 16, "learning_rate": 0.003},
    "xml_cnn": _FLAT | {"filters": 8, "bottleneck_size": 16},
    "sgm": _FLAT | {"encoder_size": 12, "decoder_size": 16},
    "seq2set": {"epochs": 2, "learning_rate": 0.001},
    "textcnn": _FLAT | {"filters": 8},
    "textrnn": _FLAT | {"hidden_size": 12},
}


NEURAL = [name for name, model in MODELS.items() if isinstance(model.own(Settings()), Training)]


def tuned(model, **values):
    """Overrides of a neural model's own section."""
    return {MODELS[model].section: values} if model in NEURAL else {}


def sentence(random, topics):
    words = [random.choice(TOPICS[topic]) for topic in topics] + random.sample(FILLERS, random.randint(1, 3))
    return "".join(random.sample(words, len(words)))


def _part(number):
    return ("dev", "test", "train", "train", "train", "train")[number % 6]


def texts(rows=120, multi_label=False):
    """Texts of one or two sentences, whose topic words give their labels."""
    random = Random(0)
    examples = []
    for number in range(rows):
        topics = sorted(random.sample(list(TOPICS), random.randint(1, 2) if multi_label else 1))
        text = "。".join(sentence(random, topics) for _ in range(random.randint(1, 2)))
        examples.append(Example(str(number), text, tuple(topics), split=_part(number)))
    return make_table(examples)


def enough_texts(model, multi_label):
    """A tree must see each combination of words, and a random BERT is slow to move a text into [CLS]."""
    return texts(900 if model in ("gudn", "id3", "cart") else 480 if multi_label else 240, multi_label)


def dialogues(sessions=60):
    """The customer's second turn is always the same words, and has the label of the first."""
    random = Random(0)
    examples = []
    for number in range(sessions):
        turns = []
        for _ in range(random.randint(1, 2)):
            topic = random.choice(list(TOPICS))
            turns += [
                (sentence(random, [topic]), (topic,), "顾客"),
                ("好的", None, "客服"),
                (FOLLOW_UP, (topic,), "顾客"),
            ]
        examples += [
            Example(f"{number}-{turn}", text, labels, f"s{number}", turn, speaker, _part(number))
            for turn, (text, labels, speaker) in enumerate(turns)
        ]
    return make_table(examples)


def trained(table, model, settings, seed=0, checkpoint=None):
    return fit(table, model, settings, Lexicon(), seed, checkpoint)


def untrained(table, model, settings):
    """An objective at step 0, with its data and its featurizer."""
    classifier, data = prepare(table, model, settings, Lexicon(), seed=0)
    objective = classifier.network.objective(data)
    objective.initialise(data, seed=0)
    return objective, data, classifier.featurizer


def first_batch(data, size=16):
    arrays, rows = data.train.batch(np.arange(size))
    return to_batch(arrays, torch.device("cpu")), torch.from_numpy(data.train_targets[rows].toarray())


def assert_same_weights(first, second, tolerance=0.0):
    torch.testing.assert_close(first.state_dict(), second.state_dict(), rtol=0, atol=tolerance)


def as_frame(table):
    """A toy table as a user would have it."""
    frame = table.assign(labels=["|".join(labels or ()) for labels in table["labels"]])
    names = {"text": "内容", "labels": "类别"}
    if table["session"].any():
        names = {"session": "会话", "speaker": "角色"} | names
    return frame[list(names)].rename(columns=names)


def command(*arguments, stdin=None, code=0):
    """Run `fenlei` in this process."""
    result = CliRunner().invoke(app, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]
