"""`fenlei serve` with the exported twelve layers, and the same model in bulk. Clients share the cores."""

import time
from statistics import median

from clients import body_of, send, serving, titles
from harness import Figures, compare
from shipped import shipped

import fenlei

_CLIENTS = 32


def in_bulk() -> Figures:
    classifier, texts = fenlei.load(shipped("toutiao", "exported")), titles()
    classifier.classify(texts[:_CLIENTS])
    started = time.perf_counter()
    classifier.classify(texts)
    return {"rate": round(len(texts) / (time.perf_counter() - started), 1)}


def served() -> Figures:
    bodies, waits = list(map(body_of, titles())), []
    with serving() as (_, port):
        send(port, _CLIENTS, bodies[:_CLIENTS], lambda *_: None)
        started = time.perf_counter()
        send(port, _CLIENTS, bodies, lambda _, status, __, wait: waits.extend([wait] * (status == 200)))
        rate = len(waits) / (time.perf_counter() - started)
    return {"rate": round(rate, 1), "milliseconds": round(1000 * median(waits))}


if __name__ == "__main__":
    compare("server", {"in bulk": in_bulk, "served": served}, prepare=lambda: shipped("toutiao", "exported"))
