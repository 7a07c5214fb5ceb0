"""Servers for the tests, on the loopback address."""

import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import uvicorn

from fenlei.deploy.api import Limits, make_app
from fenlei.deploy.serving import _listening


@contextmanager
def in_a_thread(classifier, page=True, **limits):
    """Yield a client."""
    chosen = Limits(**{"max_body": 100_000, "max_texts": 8, "max_queue": 1000} | limits)
    server = uvicorn.Server(
        uvicorn.Config(make_app(classifier, chosen, page), log_config=None, access_log=False)
    )
    with _listening("127.0.0.1", 0) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def as_a_command(folder, *options):
    """Yield the process and its port."""
    command = [Path(sys.executable).with_name("fenlei"), "serve", folder, "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            first = process.stdout.readline()
            found = re.search(r"http://127\.0\.0\.1:(\d+)$", first)
            assert found, first
            yield process, int(found[1])
        finally:
            process.kill()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
