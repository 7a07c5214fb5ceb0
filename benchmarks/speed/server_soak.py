"""10,000 requests from 64 clients, a tenth of them malformed or too large."""

import json
from collections import Counter

from clients import body_of, send, serving, titles
from harness import Figures, compare
from shipped import shipped

import fenlei
from fenlei.deploy.limits import BODY_BYTES, REQUEST_TEXTS

_CLIENTS, _REQUESTS = 64, 10_000
_BAD = [
    b'{"texts": [',
    b'{"texts": [1]}',
    json.dumps({"texts": ["a"] * (REQUEST_TEXTS + 1)}).encode(),
    b" " * (BODY_BYTES + 1),
]


def soak() -> Figures:
    """Each good answer is compared with `predict`'s."""
    texts = titles()
    expected = fenlei.load(shipped("toutiao", "exported")).classify(texts)
    bodies = [
        body_of(texts[number % len(texts)]) if number % 10 else _BAD[number // 10 % len(_BAD)]
        for number in range(_REQUESTS)
    ]
    good, bad, memory, changes = Counter[int](), Counter[int](), [], []
    other_labels = 0

    def note(number: int, status: int, answer: bytes, _: float) -> None:
        nonlocal other_labels
        (good if number % 10 else bad)[status] += 1
        if status == 200:
            (given,), wanted = json.loads(answer)["predictions"], expected[number % len(texts)]
            other_labels += given["labels"] != wanted.labels
            changes.append(max(abs(given["scores"][label] - each) for label, each in wanted.scores.items()))
        if number % 1000 == 999:
            memory.append(round(process.memory_info().rss / 1e6))

    with serving() as (process, port):
        send(port, _CLIENTS, bodies, note)
    figures = {"other_labels": other_labels, "largest_change": round(max(changes), 6), "memory_mb": memory}
    return {"good": good, "bad": bad, **figures}


if __name__ == "__main__":
    compare("server_soak", {"soak": soak}, repeats=1, prepare=lambda: shipped("toutiao", "exported"))
