"""A server on the loopback address, and clients for it."""

import asyncio
import json
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from shipped import labelled, shipped


def titles() -> list[str]:
    return labelled("toutiao", "test")["text"].sample(frac=1, random_state=0).tolist()


def body_of(title: str) -> bytes:
    return json.dumps({"texts": [title]}).encode()


@contextmanager
def serving() -> Iterator[tuple[psutil.Process, int]]:
    command = [
        Path(sys.executable).with_name("fenlei"),
        "serve",
        shipped("toutiao", "exported"),
        "--port",
        "0",
    ]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, int(process.stderr.readline().rpartition(":")[2])
        finally:
            process.terminate()


def send(
    port: int, clients: int, bodies: list[bytes], note: Callable[[int, int, bytes, float], None]
) -> None:
    """`note` gets each request's number, status, answer and seconds. An HTTP library would take a core."""
    waiting = enumerate(bodies)

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for number, body in waiting:
            started = time.perf_counter()
            writer.write(
                b"POST /predict HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)
            )
            head = await reader.readuntil(b"\r\n\r\n")
            answer = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
            note(number, int(head.split()[1]), answer, time.perf_counter() - started)
        writer.close()

    async def together() -> None:
        await asyncio.gather(*(client() for _ in range(clients)))

    asyncio.run(together())
