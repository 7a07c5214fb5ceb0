import numpy as np
import pandas as pd
import pytest
import torch
from support import TOPICS, texts, untrained
from transformers import BertModel, BertTokenizer

from fenlei.errors import FenleiError
from fenlei.evaluation.decisions import probabilities

DOCUMENTS = ["足球比赛今天发布。股票。我们关注最新芯片消息", "银行", "手机软件。电脑公司工人发布冠军教练消息"]


def torchs_own(bigru):
    gru = torch.nn.GRU(bigru.ahead.input_size, bigru.ahead.hidden_size, bidirectional=True)
    reverse = {f"{key}_reverse": value for key, value in bigru.behind.state_dict().items()}
    gru.load_state_dict(bigru.ahead.state_dict() | reverse)
    return gru


def attend(attention, states, target):
    return torch.softmax(torch.tanh(attention.projection(states)) @ target, dim=0)


def reference(network, sentences, local_weight):
    """One document by the papers' formulas, with no padding. With no local weight it is Yang et al.'s HAN."""
    vectors = []
    for ids in sentences:
        words = network.embedding.weight[ids]
        states, _ = torchs_own(network.word_gru)(words)
        weights = attend(network.word_attention, states, network.word_attention.target)
        if local_weight:
            local = attend(network.word_attention, states, words.max(dim=0).values)
            weights = local_weight * local + (1 - local_weight) * weights
        vectors.append(weights @ states)
    states, _ = torchs_own(network.sentence_gru)(torch.stack(vectors))
    if network.hyperparameters.residual:
        states = states + torch.stack(vectors)
    document = attend(network.sentence_attention, states, network.sentence_attention.target) @ states
    return torch.softmax(network.head(document), dim=0).detach().numpy()


def encode(featurizer, documents):
    return featurizer.encode(pd.DataFrame({"text": documents}), np.ones(len(documents), dtype=bool))


@pytest.mark.parametrize("residual", [False, True])
@pytest.mark.parametrize("local_weight", [0, 0.2, 1], ids=["han", "paper", "local"])
def test_hman_follows_the_formulas_and_is_han_only_without_local_attention(
    settings, monkeypatch, local_weight, residual
):
    monkeypatch.setattr("fenlei.text.nested._BLOCK_LENGTHS", [2])
    objective, _, featurizer = untrained(
        texts(), "hman", settings(hman={"local_weight": local_weight, "residual": residual})
    )
    network = objective.network
    # Below zero on the whole, so that padding would win the max if it took part.
    torch.nn.init.normal_(network.embedding.weight[1:], mean=-1)
    encoded = encode(featurizer, DOCUMENTS)
    documents = [[encoded.ids[row] for row in encoded.members[number]] for number in range(len(DOCUMENTS))]

    scores = probabilities(network.logits_of(encoded), multi_label=False)
    np.testing.assert_allclose(
        scores, [reference(network, each, local_weight) for each in documents], atol=1e-6
    )
    han = [reference(network, each, 0) for each in documents]
    assert np.allclose(scores, han, atol=1e-5) == (local_weight == 0)


def test_a_long_sentence_goes_on_as_another_up_to_the_limit(settings):
    _, _, featurizer = untrained(texts(), "hman", settings(hman={"max_words": 2, "max_sentences": 3}))
    encoded = encode(featurizer, ["今天我们关注。股票。银行"])
    sentences = [[featurizer.vocabulary[number] for number in encoded.ids[row]] for row in encoded.members[0]]
    assert sentences == [["今天", "我们"], ["关注"], ["股票"]]


def test_the_vocabulary_comes_from_train_alone(settings):
    table = texts()
    table.loc[table["split"] != "train", "text"] = "熊猫"
    assert "熊猫" not in untrained(table, "hman", settings())[2].vocabulary


def test_word2vec_puts_words_that_keep_company_near_each_other(settings):
    random = np.random.default_rng(0)
    table = texts(600)
    table["words"] = [" ".join(random.choice(TOPICS[topic], 12)) for (topic,) in table["labels"]]
    objective, _, featurizer = untrained(table, "hman", settings(hman={"word2vec_epochs": 20}))
    words = [word for topic in TOPICS.values() for word in topic]
    vectors = torch.nn.functional.normalize(
        objective.network.embedding.weight[list(map(featurizer.vocabulary.index, words))]
    )
    nearest = (vectors @ vectors.T).fill_diagonal_(-1).argmax(dim=1)
    assert (nearest // 4).tolist() == [number // 4 for number in range(12)]


def test_token_dropout_hides_its_share_of_words_in_training_only(settings):
    embedding = untrained(texts(), "hman", settings(hman={"token_dropout": 0.3}))[0].network.embedding
    ids = torch.full((5000,), 5)
    unknown = (embedding.train()(ids) == embedding.weight[1]).all(dim=1)
    assert unknown.float().mean().item() == pytest.approx(0.3, abs=0.03)
    assert (embedding.eval()(ids) == embedding.weight[5]).all()


@pytest.mark.parametrize(
    ("share", "most", "counts"), [(0.6, 20, [1, 3, 20]), (0.5, 0, [1, 3, 20]), (1, 0, [1, 5, 40])]
)
def test_training_reads_a_sample_of_each_documents_sentences_in_order(settings, share, most, counts):
    own = {"sampled_share": share, "sampled_sentences": most}
    featurizer = untrained(texts(), "hman", settings(hman=own))[2]
    # A sentence's length says which it is.
    encoded = encode(
        featurizer, ["。".join("股票 " * (size + 1) for size in range(count)) for count in (1, 5, 40)]
    )
    seen = set()
    for seed in range(60):
        arrays, _ = encoded.training_batch(np.arange(3), None, np.random.default_rng(seed))
        lengths = np.concatenate([(block > 0).sum(axis=1) for block in arrays["blocks"]])
        read = [
            lengths[places[present]].tolist()
            for places, present in zip(arrays["layout"], arrays["present"], strict=True)
        ]
        assert list(map(len, read)) == counts
        assert all(each == sorted(set(each)) for each in read)
        seen.update(read[2])
    assert seen == set(range(1, 41))
    assert encoded.batch(np.arange(3))[0]["present"].sum(axis=1).tolist() == [1, 5, 40]


def test_word_vectors_keep_the_angles_between_berts_own_states(settings, tiny_bert):
    own = {"word_encoder": str(tiny_bert), "embedding_size": 40}
    objective, _, featurizer = untrained(texts(), "hman", settings(hman=own))
    bert, tokenizer = BertModel.from_pretrained(tiny_bert), BertTokenizer.from_pretrained(tiny_bert)
    states = torch.stack(
        [
            bert(**tokenizer(word, return_tensors="pt"))[0][0, 1:-1].mean(dim=0)
            for word in featurizer.vocabulary[2:]
        ]
    )
    states = torch.nn.functional.normalize(states - states.mean(dim=0))
    # The tiny BERT fills only 32 of the 40 places.
    found, expected = (torch.pdist(each) for each in (objective.network.embedding.weight[2:, :32], states))
    torch.testing.assert_close(found / found.mean(), expected / expected.mean(), atol=1e-3, rtol=0)


def test_a_word_encoder_that_does_not_open_is_named(settings, tmp_path):
    with pytest.raises(FenleiError, match=r"(?s)^hman\.word_encoder: .*set hman\.word_encoder to null"):
        untrained(texts(), "hman", settings(hman={"word_encoder": str(tmp_path)}))
