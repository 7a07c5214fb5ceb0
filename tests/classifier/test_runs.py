import numpy as np
import pytest
import torch
from support import dialogues, texts, trained

from fenlei.classifier.attention import attention_maps
from fenlei.classifier.runs import train_and_score
from fenlei.corpus.table import Example, make_table
from fenlei.evaluation.scores import RunScores
from fenlei.text.lexicon import Lexicon
from fenlei.text.nested import look_up


def test_a_run_keeps_its_scores_and_settings_and_clears_its_checkpoints(settings, tmp_path):
    table, chosen = dialogues(18), settings(checkpoint_seconds=0)
    scores = train_and_score(table, "han", chosen, Lexicon(), 0, tmp_path / "model", tmp_path / "resume")
    scores.save(tmp_path / "scores")
    loaded = RunScores.load(tmp_path / "scores")
    held_out = table[(table["split"] != "train") & table["labels"].notna()]
    assert loaded.table["id"].tolist() == held_out["id"].tolist()
    assert loaded.attention == scores.attention != {}
    assert loaded.settings["hman"]["hidden_size"] == 12
    assert not any((tmp_path / "resume").iterdir())


def test_further_cleaning_comes_after_the_typos_that_every_run_gets(settings, tmp_path):
    def texts_seen(model, seed):
        seen = []

        def clean_further(text):
            seen.append(text)
            return text.replace("足球", "")

        folder = tmp_path / model
        train_and_score(texts(60), model, settings(), Lexicon(), seed, folder, tmp_path, clean_further)
        assert "足球" not in (folder / "vocabulary.json").read_text(encoding="utf-8")
        return seen

    first = texts_seen("svm", 0)
    assert first == texts_seen("knn", 1)
    assert set(first) - set(texts(60)["text"])


def test_attention_maps_give_each_word_its_own_weight(settings):
    classifier, _ = trained(texts(48), "han", settings())
    long = "，".join(["股票", "银行", "足球"] * 4)
    table = make_table([Example("a", f"{long}。手机，比赛", ()), Example("b", "芯片，教练，今天", ())])
    maps = attention_maps(classifier, table)
    assert [sentence.words for sentence in maps["a"]] == [long.split("，"), ["手机", "比赛"]]
    assert sum(sentence.weight for sentence in maps["a"]) == pytest.approx(1)
    network, ids = classifier.network, {word: n for n, word in enumerate(classifier.featurizer.vocabulary)}
    for sentence in (*maps["a"], *maps["b"]):
        words = torch.tensor([look_up(sentence.words, ids)])
        mask = torch.ones_like(words, dtype=torch.bool)
        expected = network.word_attention.weights(network.word_gru(network.embedding(words), mask), mask)
        np.testing.assert_allclose(sentence.word_weights, expected[0].detach(), atol=1e-6)
