import csv
import datetime
import errno
import json
import subprocess
import sys
import tracemalloc
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from support import FOLLOW_UP, as_frame, command, dialogues, json_lines, texts, trained

import fenlei
from fenlei.models.registry import MODELS

FENLEI = Path(sys.executable).with_name("fenlei")
TEXTS = ["足球比赛", "", "https://example.com/a", "股票,基金", "！！！", "芯片手机"]


def labels(result):
    return [answer["labels"] for answer in json_lines(result.stdout)]


@pytest.mark.parametrize(
    "name", ["pipe", "a.txt", "a.csv", "one-column.csv", "a.xlsx", "a.jsonl", "a.parquet"]
)
def test_output_row_n_belongs_to_input_row_n(topics, tmp_path, name):
    path, frame = tmp_path / name, pd.DataFrame({"编号": range(len(TEXTS)), "内容": TEXTS})
    {
        "a.csv": lambda: frame.to_csv(path, index=False, encoding="gbk"),
        "one-column.csv": lambda: frame[["内容"]].to_csv(path, index=False),
        "a.xlsx": lambda: frame.to_excel(path, index=False),
        "a.jsonl": lambda: frame.to_json(path, orient="records", lines=True),
        "a.parquet": lambda: frame.to_parquet(path),
    }.get(name, lambda: path.write_text("\n".join(TEXTS), encoding="utf-8"))()
    result = (
        command("predict", topics, stdin=path.read_bytes())
        if name == "pipe"
        else command("predict", topics, path)
    )
    given = labels(result)
    assert [given[row] for row in (0, 1, 3, 5)] == [["体育"], [], ["财经"], ["科技"]]
    assert given[2] and given[4], "a text that cleans to nothing still gets a label"
    assert json_lines(result.stdout) == [vars(each) for each in fenlei.load(topics).classify(TEXTS)]


def test_an_answer_has_every_labels_score_best_first(topics):
    (answer,) = json_lines(command("predict", topics, stdin="足球比赛和股票\n").stdout)
    assert answer["labels"] == list(answer["scores"])[:2]
    assert set(answer["labels"]) == {"体育", "财经"}
    first, second, third = answer["scores"].values()
    assert 1 > first >= second > third > 0
    assert answer["confidence"] == pytest.approx(first * second * (1 - third), abs=1e-5)


def test_top_k_and_review(topics):
    result = command("predict", topics, "--top-k", 2, "--min-confidence", 0.8, stdin="足球比赛\n今天\n\n")
    assert [(len(each["labels"]), each["review"]) for each in json_lines(result.stdout)] == [
        (2, False),
        (2, True),
        (0, True),
    ]
    assert len(labels(command("predict", topics, "--top-k", 9, stdin="足球\n"))[0]) == 3


def test_other_forms_of_a_text_predict_like_the_plain_one(topics):
    classifier = fenlei.load(topics)
    assert classifier.cleaner.clean("⻋⻔⻘⾭⽐⺠⻩") == "车门青青比民黄"
    plain, *others = classifier.classify(
        ["nba足球比赛教练", "NBA足球比賽教練", "ｎｂａ⾜球⽐赛教练", "nba⻊球比赛教练"]
    )
    assert others == [plain] * 3


@pytest.mark.parametrize("model", ["pinyin_gan", "bert_context", "hman", "hcnngru", "textcnn", "svm"])
def test_a_prediction_says_whether_its_text_was_cut(model, settings):
    section = {
        "hman": {"max_sentences": 2},
        "hcnngru": {"max_length": 30},
        "textcnn": {"max_length": 20},
        "svm": {"max_length": 30},
    }
    classifier, _ = trained(texts(24), model, settings(**section))
    assert [each.cut for each in classifier.classify(["足球" * 15, "足球比赛。" * 30, ""])] == [
        False,
        True,
        False,
    ]


@pytest.mark.parametrize("model", MODELS)
def test_every_model_answers_an_empty_text_and_one_that_cleans_to_nothing(model):
    classifier = fenlei.load(Path(__file__).parent.parent / "classifier" / "stored" / "format1" / model)
    assert classifier.predict([" "]) == [[]]
    assert classifier.predict(["<br>"])[0]
    assert classifier.predict(["\ud83d"])[0]


def test_the_columns_of_training_are_known(tmp_path):
    frame = as_frame(texts(120)).rename(columns={"内容": "顾客说"}).assign(补充="请尽快")
    fenlei.train(frame, tmp_path / "m", model="svm", text=["顾客说", "补充"])
    asked = pd.DataFrame({"内容": ["芯片手机软件"], "补充": ["请尽快"], "顾客说": ["足球比赛"]})
    assert next(iter(fenlei.predict(tmp_path / "m", asked)))["labels"] == ["体育"]
    assert next(iter(fenlei.predict(tmp_path / "m", asked[["内容"]])))["labels"] == ["科技"]
    with pytest.raises(fenlei.FenleiError, match=r"trained on '补充' too.*--text"):
        fenlei.predict(tmp_path / "m", asked.drop(columns="补充"))


@pytest.mark.parametrize("columns", [["会话", "角色", "内容"], ["会话", "内容"]])
def test_a_turn_in_a_file_is_read_as_its_list_of_turns_is(intents, monkeypatch, columns):
    monkeypatch.setattr("fenlei.workflows.inputs._PORTION_ROWS", 2)
    table = dialogues(4)
    table = pd.concat(
        [table[table["session"] < "s2"].sort_values("turn", kind="stable"), table[table["session"] >= "s2"]]
    )
    turns = {"会话": "session", "角色": "speaker", "内容": "text"}
    fields = [turns[column] for column in columns[1:]]
    lists = [
        table.loc[(table["session"] == row.session) & (table["turn"] <= row.turn), fields].to_dict("records")
        for row in table.itertuples()
    ]
    answers = fenlei.predict(intents, as_frame(table)[columns])
    for answer, expected in zip(answers, fenlei.load(intents).classify(lists), strict=True):
        assert answer["scores"] == pytest.approx(expected.scores, abs=1e-4)


def test_a_pipe_takes_turns_as_a_json_list(intents):
    lines = [json.dumps([first, "好的", FOLLOW_UP]) for first in ("足球比赛", "股票基金")]
    lines += ["[足球]比赛", '{"内容": "芯片手机", "备注": "足球比赛冠军教练"}']
    assert labels(command("predict", intents, stdin="\n".join(lines))) == [
        ["体育"],
        ["财经"],
        ["体育"],
        ["科技"],
    ]


def test_other_names_for_the_speakers_are_refused(intents):
    frame = as_frame(dialogues(2)).replace({"顾客": "user", "客服": "agent"})
    with pytest.raises(fenlei.FenleiError, match="agent, user, and the model knows 顾客, 客服"):
        list(fenlei.predict(intents, frame))


def test_a_pipe_that_is_not_utf8_names_the_line_and_the_option(topics):
    content = b"abc\n" + "足球比赛\n".encode("gbk")
    assert "line 2" in command("predict", topics, stdin=content, code=1).stderr
    assert labels(command("predict", topics, "--encoding", "gbk", stdin=content))[1] == ["体育"]


def test_a_pipe_is_answered_line_by_line_and_may_close_early(topics):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([FENLEI, "predict", topics], bufsize=0, **pipes) as process:
        for text, label in (("足球比赛", "体育"), ("芯片手机", "科技")):
            process.stdin.write(f"{text}\n".encode())
            assert json.loads(process.stdout.readline())["labels"] == [label]
        process.stdout.close()
        process.stdin.write(b"more\n")
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a.jsonl"])
def test_ten_times_the_rows_need_no_more_memory(topics, tmp_path, monkeypatch, name):
    for constant, value in {
        "workflows.inputs._PORTION_ROWS": 256,
        "files._SAMPLE_BYTES": 8192,
        "corpus.reading.lines._BLOCK_BYTES": 8192,
    }.items():
        monkeypatch.setattr(f"fenlei.{constant}", value)
    classifier, peaks = fenlei.load(topics), []
    for rows in (1100, 11_000):
        line = '{"内容": "足球比赛"}\n' if name == "a.jsonl" else "足球比赛\n"
        (tmp_path / name).write_text(line * rows, encoding="utf-8")
        tracemalloc.start()
        fenlei.predict(classifier, tmp_path / name, out=tmp_path / f"{rows}.csv")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]


FORMULAS = ["=1+1", "+86 138", "-足球", "@SUM(A1)", "{=A1}", "<r><t>足球</t></r>"]


def test_a_csv_opens_in_excel_with_its_columns_and_no_formula(topics, tmp_path):
    frame = pd.DataFrame({"=单号": "007", "内容": FORMULAS, "confidence": -5})
    fenlei.predict(topics, frame, out=tmp_path / "out.csv", min_confidence=0.5)
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as stream:
        header, *rows = csv.reader(stream)
    assert header == [
        "'=单号",
        "内容",
        "confidence",
        "predicted_labels",
        "predicted_scores",
        "confidence_",
        "cut",
        "review",
    ]
    assert [row[:3] for row in rows] == [
        ["007", "'" * (row < 4) + text, "-5"] for row, text in enumerate(FORMULAS)
    ]
    assert rows[2][3] == "体育"


def test_a_workbook_keeps_text_as_text_and_numbers_and_dates_as_they_were(topics, tmp_path):
    when = datetime.datetime(2026, 3, 1, 9, 30)
    frame = pd.DataFrame(
        {"单号": "007", "金额": 1.5, "卡号": 6222021234567890123, "时间": when, "内容": FORMULAS}
    )
    frame.to_parquet(tmp_path / "in.parquet")
    command("predict", topics, tmp_path / "in.parquet", "--out", tmp_path / "out.xlsx")
    _, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx").active.rows
    assert [[cell.value for cell in row[:5]] for row in rows] == [
        ["007", 1.5, "6222021234567890123", when, text] for text in FORMULAS
    ]
    assert {row[4].data_type for row in rows} == {"s"}


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".jsonl"])
def test_an_output_replaces_only_an_earlier_output_and_only_when_whole(topics, tmp_path, suffix):
    good, out = pd.DataFrame({"内容": ["足球比赛"]}), tmp_path / f"out{suffix}"
    for _ in range(2):
        fenlei.predict(topics, good, out=out)
    before = out.read_bytes()
    with pytest.raises(fenlei.FenleiError, match=r"row 3001.*1,000,000"):
        fenlei.predict(topics, pd.DataFrame({"内容": ["足球"] * 3000 + ["长" * 1_000_001]}), out=out)
    with pytest.raises(fenlei.FenleiError, match="is the input"):
        fenlei.predict(topics, out, out=out, text=1)
    assert (out.read_bytes(), list(tmp_path.iterdir())) == (before, [out])

    out.write_text("内容,我的批注\n足球,对\n", encoding="utf-8")
    with pytest.raises(fenlei.FenleiError, match="left alone"):
        fenlei.predict(topics, good, out=out)
    assert "我的批注" in out.read_text(encoding="utf-8")


def test_a_users_file_is_not_mistaken_for_an_output(topics, tmp_path):
    texts = pd.Series(["足球"])
    (tmp_path / "mine.csv").write_text("label,review\n1,很好\n", encoding="utf-8")
    (tmp_path / "mine.jsonl").write_text('{"label": 1, "review": "很好"}\n', encoding="utf-8")
    fenlei.predict(topics, texts, out=tmp_path / "mine.xlsx")
    book = openpyxl.load_workbook(tmp_path / "mine.xlsx")
    book.create_sheet("我的统计")
    book.save(tmp_path / "mine.xlsx")
    for suffix in ("csv", "jsonl", "xlsx"):
        with pytest.raises(fenlei.FenleiError, match="left alone"):
            fenlei.predict(topics, texts, out=tmp_path / f"mine.{suffix}")


def test_a_text_too_long_for_excel_is_not_cut_short(topics, tmp_path):
    with pytest.raises(fenlei.FenleiError, match=r"row 2.*\.csv"):
        fenlei.predict(topics, pd.DataFrame({"内容": ["长" * 40_000]}), out=tmp_path / "out.xlsx")


def test_a_full_disk_gets_one_message(topics, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    result = command("predict", topics, "--out", tmp_path / "out.csv", stdin="足球\n", code=1)
    assert result.stderr.startswith("error: the disk is full")
    assert not list(tmp_path.iterdir())
