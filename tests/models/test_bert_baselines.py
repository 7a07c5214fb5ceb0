import numpy as np
import pytest
import torch
from support import FOLLOW_UP, dialogues, first_batch, texts, trained, untrained
from transformers import BertModel

from fenlei.corpus.table import Example, is_labelled, make_table
from fenlei.training.devices import to_batch


@pytest.mark.parametrize("pooling", ["mean", "cls"])
@torch.no_grad()
def test_bert_is_the_pretrained_encoder_under_one_layer(pooling, settings, tiny_bert):
    objective, data, _ = untrained(texts(), "bert", settings(bert={"pooling": pooling}))
    network, (batch, _) = objective.network.eval(), first_batch(data, 1)
    states = BertModel.from_pretrained(tiny_bert)(batch["ids"]).last_hidden_state
    pooled = states.mean(dim=1) if pooling == "mean" else states[:, 0]
    torch.testing.assert_close(network(batch), network.head(pooled))
    assert data.typos is None


def test_context_is_the_same_dialogues_earlier_turns_newest_first(settings):
    chosen = settings(bert_context={"turns": 2}, encoder={"max_length": 9})
    _, _, featurizer = untrained(dialogues(12), "bert_context", chosen)
    turns = [("a", "足球"), ("b", "股"), ("b", "票"), ("b", "芯"), ("b", "片"), ("b", "手机软件")]
    table = make_table(Example(text, text, (), session) for session, text in turns)
    encoded = featurizer.encode(table, is_labelled(table))
    assert ["".join(featurizer.vocabulary[token] for token in encoded.ids[row]) for row in (1, 4, 5)] == [
        "[CLS]股[SEP]",
        "[CLS]片[SEP]芯[SEP]票[SEP]",
        "[CLS]手机软件[SEP]片[SEP]芯",
    ]


def test_only_bert_context_can_label_a_follow_up(settings):
    chosen = settings(bert={"epochs": 25, "patience": 25}, bert_context={"turns": 2})
    asked = [[f"今天{topic}", "好的", FOLLOW_UP] for topic in ("足球", "股票", "芯片")]
    alone, with_context = (
        trained(dialogues(120), model, chosen)[0].predict(asked) for model in ("bert", "bert_context")
    )
    assert with_context == [["体育"], ["财经"], ["科技"]]
    assert alone[0] == alone[1] == alone[2]


@torch.no_grad()
def test_gudn_adds_the_loss_of_each_rows_label_names_and_their_distance(settings):
    table = texts(multi_label=True)
    table["labels"] = [
        tuple({"体育": "足球", "财经": "股票", "科技": "NBA"}[x] for x in row) for row in table["labels"]
    ]
    objective, data, featurizer = untrained(table, "gudn", settings())
    network, (batch, targets) = objective.eval().network, first_batch(data)
    names = [",".join(np.array(data.labels)[row.numpy() > 0]).lower() for row in targets]
    guides = []
    for name in names:
        ids = torch.tensor([featurizer.tokenizer.encode(name).ids])
        guides.append(network.features(ids, torch.ones_like(ids, dtype=torch.bool)))
    guide, features = torch.cat(guides), network.features(batch["ids"], batch["mask"])
    entropy = torch.nn.BCEWithLogitsLoss(reduction="sum")
    expected = sum(entropy(network.head(each), targets) / 16 for each in (features, guide))
    batch |= to_batch(objective.label_inputs(np.arange(16)), torch.device("cpu"))
    torch.testing.assert_close(objective(batch, targets, 0), expected + (features - guide).square().mean())
