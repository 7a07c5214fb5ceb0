import json
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from random import Random

import httpx
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from servers import as_a_command, in_a_thread, wait_until
from support import TOPICS, command, sentence

import fenlei
from fenlei.deploy.batcher import Batcher


@pytest.fixture(scope="module")
def client(topics):
    with in_a_thread(fenlei.load(topics)) as opened:
        yield opened


class Gate:
    """A network that notes its batches' sizes, and waits until it is opened."""

    def __init__(self, network):
        self.network, self.sizes, self.open = network, [], threading.Event()

    def logits_of(self, data):
        self.sizes.append(len(data.sizes))
        assert self.open.wait(60)
        return self.network.logits_of(data)


def gated(folder):
    classifier = fenlei.load(folder)
    return replace(classifier, network=Gate(classifier.network))


@pytest.fixture
def arrived(monkeypatch):
    """The requests that have reached the queue."""
    seen, submit = [], Batcher.submit
    monkeypatch.setattr(Batcher, "submit", lambda *given: seen.append(given) or submit(*given))
    return seen


def ask(client, texts, **options):
    return client.post("/predict", json={"texts": texts, **options})


def assert_same(answers, predictions):
    assert [each["labels"] for each in answers] == [each.labels for each in predictions]
    assert [each["scores"] for each in answers] == [
        pytest.approx(each.scores, abs=1e-5) for each in predictions
    ]


def test_the_answers_are_those_of_the_command(client, topics):
    asked = ["足球比赛", "", "股票和芯片", "<b>銀行</b>"]
    printed = command("predict", topics, "--top-k", 2, "--min-confidence", 0.9, stdin="\n".join(asked) + "\n")
    answer = ask(client, asked, top_k=2, min_confidence=0.9).json()
    assert answer == {"predictions": list(map(json.loads, printed.stdout.splitlines()))}
    assert ask(client, []).json() == {"predictions": []}


@pytest.mark.parametrize(
    "body",
    [
        '{"texts": ["足球"]}'.encode(),
        '\ufeff{"texts": ["足球"]}'.encode(),
        rb'{"texts": ["\u8db3\u7403\ud83d"]}',
    ],
)
def test_a_body_may_have_curls_content_type_a_bom_or_half_an_emoji(client, body):
    answer = client.post(
        "/predict", content=body, headers={"content-type": "application/x-www-form-urlencoded"}
    )
    assert answer.json()["predictions"][0]["labels"] == ["体育"]


def test_health_and_the_description(client, topics):
    labels = fenlei.load(topics).labels
    assert client.get("/health").json() == {
        **{"status": "ok", "model": "svm", "labels": labels, "dialogues": False, "speakers": []}
    }
    described = client.get("/openapi.json").json()["paths"]["/predict"]["post"]
    assert set(described["responses"]) == {"200", "413", "422", "503"}
    schema = described["requestBody"]["content"]["application/json"]["schema"]
    assert ask(client, schema["properties"]["texts"]["examples"][0]).status_code == 200
    assert client.get("/docs").status_code == 200


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"", "not JSON"),
        ('{"texts": ["足球"]}'.encode("gbk"), "not JSON in UTF-8"),
        (b"[" * 50_000, "not JSON"),
        (b"[]", 'not an object. A request looks like {"texts": ['),
        (b'{"text": "a"}', "texts: Field required"),
        (b'{"texts": "a"}', "texts: Input should be a valid list"),
        (b'{"texts": ["a"], "topk": 2}', "topk"),
        (rb'{"texts": ["a"], "\ud83d": 2}', ""),
        (b'{"texts": ["a"], "top_k": 0}', "top_k"),
        (b'{"texts": ["a"], "min_confidence": NaN}', "min_confidence"),
        (b'{"texts": ["a", null]}', "texts[1] is neither"),
        (b'{"texts": [[]]}', "texts[0] is neither"),
        (b'{"texts": [[{"speaker": "a"}]]}', "without a text"),
        (json.dumps({"texts": ["a"] * 9}).encode(), "8 texts at most"),
        (json.dumps({"texts": [["a"] * 201]}).encode(), "200 turns at most"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_malformed_request_gets_422_and_the_cause(client, body, message):
    answer = client.post("/predict", content=body)
    assert (answer.status_code, message in answer.json()["detail"]) == (422, True)


def test_no_depth_of_nesting_breaks_the_server(client):
    bodies = (b'{"texts": [' + b"[" * depth + b"]" * depth + b"]}" for depth in range(880, 1010))
    assert {client.post("/predict", content=body).status_code for body in bodies} == {422}


_TEXT = st.text(st.characters(), max_size=8)
_KEYS = st.sampled_from(["text", "speaker", "texts", "top_k"])
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | _TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=2),
    max_leaves=6,
)


@given(value=_JSON, top_k=st.none() | st.integers())
def test_any_json_gets_an_answer_or_422(client, value, top_k):
    for path, body in (("/predict", {"texts": [value], "top_k": top_k}), ("/explain", {"text": value})):
        assert client.post(path, content=json.dumps(body)).status_code in (200, 422)


def test_a_large_body_gets_413_before_it_is_sent_and_in_chunks_too(client):
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=30) as connection:
        connection.sendall(b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100001\r\n\r\n")
        assert connection.recv(12) == b"HTTP/1.1 413"
    chunked = client.post("/predict", content=iter([b" " * 60_000] * 2))
    assert (chunked.status_code, chunked.json()) == (413, {"detail": "a request has 100,000 bytes at most"})


def test_waiting_dialogues_make_one_batch_and_do_not_run_together(intents, arrived):
    classifier = gated(intents)
    asked = [[words[0] + words[1], "好的", "还有呢"] for words in TOPICS.values()] + ["还有呢"] * 2
    with in_a_thread(classifier) as client, ThreadPoolExecutor(6) as pool:
        pool.submit(ask, client, ["好的"])
        wait_until(lambda: classifier.network.sizes)
        waiting = [pool.submit(ask, client, [each]) for each in asked]
        wait_until(lambda: len(arrived) == 6)
        classifier.network.open.set()
        answers = [each.result().json()["predictions"][0] for each in waiting]
    assert classifier.network.sizes == [1, 5]
    assert_same(answers, fenlei.load(intents).classify(asked))


def test_a_full_queue_gets_503_at_once_and_health_still_answers(topics, arrived):
    classifier = gated(topics)
    with in_a_thread(classifier, max_queue=3) as client, ThreadPoolExecutor(2) as pool:
        working = pool.submit(ask, client, ["足球"])
        wait_until(lambda: classifier.network.sizes)
        waiting = pool.submit(ask, client, ["股票"] * 2)
        wait_until(lambda: len(arrived) == 2)
        refused = [ask(client, ["芯片"] * 2), ask(client, ["芯片" * 5000])]
        assert [(each.status_code, each.headers["retry-after"]) for each in refused] == [(503, "1")] * 2
        assert client.get("/health").status_code == 200
        classifier.network.open.set()
        assert [each.result().status_code for each in (working, waiting)] == [200, 200]
        assert ask(client, ["芯片"] * 8).status_code == 200


def test_a_failure_spares_its_batch_mates_and_logs_no_text(topics, arrived, monkeypatch, caplog):
    classifier, secret = gated(topics), "秘密"
    clean = classifier.cleaner.clean
    monkeypatch.setattr(classifier.cleaner, "clean", lambda text: {}[text] if text == secret else clean(text))
    with in_a_thread(classifier) as client, ThreadPoolExecutor(3) as pool:
        pool.submit(ask, client, ["足球"])
        wait_until(lambda: classifier.network.sizes)
        waiting = [pool.submit(ask, client, [text]) for text in (secret, "股票")]
        wait_until(lambda: len(arrived) == 3)
        classifier.network.open.set()
        assert [each.result().status_code for each in waiting] == [500, 200]
    assert ("KeyError" in caplog.text, secret in caplog.text) == (True, False)


def test_many_clients_each_get_their_own_answers(client, topics):
    random = Random(0)
    asked = [
        [sentence(random, [random.choice(list(TOPICS))]) for _ in range(1 + number % 3)]
        for number in range(300)
    ]
    with ThreadPoolExecutor(32) as pool:
        answers = list(pool.map(lambda texts: ask(client, texts, top_k=len(texts)), asked))
    classifier = fenlei.load(topics)
    for texts, answer in zip(asked, answers, strict=True):
        assert_same(answer.json()["predictions"], classifier.classify(texts, top_k=len(texts)))


def test_explain_gives_the_commands_reasons_unless_the_page_is_off(client, topics):
    (expected,) = fenlei.explain(topics, ["今天的足球"])
    assert client.post("/explain", json={"text": "今天的足球"}).json() == expected
    assert client.post("/explain", json={"text": "球" * 10_001}).status_code == 422
    with in_a_thread(fenlei.load(topics), page=False) as bare:
        assert [bare.get("/").status_code, bare.post("/explain").status_code] == [404, 404]


def test_the_command_stays_local_finishes_a_request_in_flight_and_logs_no_text(topics):
    body = json.dumps({"texts": ["secret足球"]}).encode()
    with as_a_command(topics) as (process, port), socket.create_connection(("127.0.0.1", port)) as connection:

        def listening():
            found = psutil.Process(process.pid).net_connections()
            return [each.laddr.ip for each in found if each.status == "LISTEN"]

        assert listening() == ["127.0.0.1"]
        httpx.post(f"http://127.0.0.1:{port}/predict?secret", content="secret", trust_env=False)
        head = "POST /predict HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: {}\r\n\r\n"
        connection.sendall(head.format(len(body)).encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 100")
        process.send_signal(signal.SIGTERM)
        wait_until(lambda: not listening())
        connection.sendall(body)
        answer = connection.makefile("rb").read()
        assert json.loads(answer.partition(b"\r\n\r\n")[2])["predictions"][0]["labels"] == ["体育"]
        assert process.wait(60) == 0
        assert process.stdout.read() == "stopping, once the requests in flight are answered\n"


def test_a_taken_port_is_named(client, topics):
    refused = command("serve", topics, "--port", client.base_url.port, code=1)
    assert f"port {client.base_url.port}: Address already in use" in refused.stderr
