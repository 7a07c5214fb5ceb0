"""Running the server."""

import logging
import signal
import socket
import threading
from contextlib import suppress
from pathlib import Path

import uvicorn

from fenlei.classifier.classifier import Classifier
from fenlei.config.params import validate
from fenlei.deploy import limits
from fenlei.deploy.api import Limits, make_app
from fenlei.errors import FenleiError
from fenlei.workflows.inputs import open_model

log = logging.getLogger(__name__)

_SECONDS_TO_FINISH = 120  # or a client that never ends its request would keep the server up


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        log.info("stopping, once the requests in flight are answered")
        await super().shutdown(sockets)


def serve(
    model: Classifier | str | Path,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    max_body: int = limits.BODY_BYTES,
    max_texts: int = limits.REQUEST_TEXTS,
    max_queue: int = limits.QUEUED_TEXTS,
    page: bool = True,
    device: str = "auto",
) -> None:
    """Answer requests until Ctrl-C or SIGTERM, then finish those in flight. Port 0 takes any free one."""
    chosen = validate(Limits, {"max_body": max_body, "max_texts": max_texts, "max_queue": max_queue})
    classifier = open_model(model, device)
    config = uvicorn.Config(
        make_app(classifier, chosen, page),
        log_config=None,
        log_level="warning",
        access_log=False,  # an address may hold a text too
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        server_header=False,
    )
    with _listening(host, port) as listener:
        shown = f"[{host}]" if ":" in host else host
        log.info("serving %s on http://%s:%d", classifier.name, shown, listener.getsockname()[1])
        _run_until_told(_Server(config), listener)


def _listening(host: str, port: int) -> socket.socket:
    """uvicorn would end the whole program if the port were taken."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host or "127.0.0.1", port), family=family)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise FenleiError(f"cannot listen on {host}, port {port}: {cause}. See --host and --port") from None
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its header.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _run_until_told(server: uvicorn.Server, listener: socket.socket) -> None:
    if threading.current_thread() is not threading.main_thread():
        server.run([listener])
        return
    # Once it has finished, uvicorn raises the signal again. Being told to stop is no failure.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            server.run([listener])
    finally:
        signal.signal(signal.SIGTERM, before)
