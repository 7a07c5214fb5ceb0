import numpy as np
import pytest
from support import FOLLOW_UP, dialogues, trained

from fenlei.errors import FenleiError

LONGER = {"epochs": 25, "patience": 25, "dropout": 0.1}


@pytest.fixture(scope="module")
def classifier(settings):
    return trained(dialogues(), "hcnngru", settings(hcnngru=LONGER))[0]


def test_a_turn_that_says_nothing_alone_is_read_from_its_context(classifier):
    histories = [[opening, "好的", FOLLOW_UP] for opening in ("今天足球", "今天股票", "今天芯片")]
    assert classifier.predict(histories) == [["体育"], ["财经"], ["科技"]]


def test_without_context_earlier_turns_change_nothing(settings):
    classifier, _ = trained(dialogues(), "hcnngru", settings(hcnngru={"context": False}))
    scores = classifier.predict_proba([["足球", "好的", FOLLOW_UP], FOLLOW_UP])
    np.testing.assert_allclose(scores[0], scores[1], atol=1e-6)


@pytest.mark.parametrize("readout", ["last", "attention"])
@pytest.mark.parametrize("turn_encoder", ["cnn", "gru", "lstm"])
def test_a_later_turn_never_changes_an_earlier_turns_prediction(settings, turn_encoder, readout):
    table = dialogues(18)
    classifier, _ = trained(
        table, "hcnngru", settings(hcnngru={"turn_encoder": turn_encoder, "readout": readout})
    )
    labelled = table[table["labels"].notna()]
    histories = [
        table.loc[(table["session"] == row.session) & (table["turn"] <= row.turn)].to_dict("records")
        for row in labelled.itertuples()
    ]
    each_as_the_last_turn = np.concatenate([classifier.predict_proba([history]) for history in histories])
    np.testing.assert_allclose(classifier.score_cleaned(table), each_as_the_last_turn, atol=1e-5)


def test_speakers_alternate_unless_they_are_given(classifier):
    def spoken_by(*speakers):
        return [{"text": text, "speaker": who} for text, who in zip(("足球", "好的"), speakers, strict=True)]

    plain, same, other = classifier.predict_proba(
        [["足球", "好的"], spoken_by("客服", "顾客"), spoken_by("顾客", "顾客")]
    )
    np.testing.assert_allclose(plain, same, atol=1e-6)
    assert not np.allclose(plain, other, atol=1e-5)
    with pytest.raises(FenleiError, match="'user' is none of 顾客, 客服"):
        classifier.predict([spoken_by("user", "顾客")])
