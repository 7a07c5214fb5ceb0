"""The server's routes and limits."""

import json
import logging
import re
import traceback
from base64 import b64encode
from contextlib import suppress
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect

from fenlei.classifier.classifier import Classifier
from fenlei.config.sections import Section, Size
from fenlei.corpus.table import Example, make_table
from fenlei.deploy import messages
from fenlei.deploy.batcher import Batcher, QueueFull
from fenlei.deploy.limits import DIALOGUE_TURNS, EXPLAINED_CHARACTERS
from fenlei.errors import FenleiError
from fenlei.workflows.explaining import explained
from fenlei.workflows.predicting import answer_of

log = logging.getLogger(__name__)


_EXPLAINING, _EXPLAINING_WEIGHT = "explaining", 256
_REFUSALS: dict[int | str, dict[str, Any]] = {
    413: {"description": "The body is too large.", "model": messages.Refusal},
    422: {"description": "The request is malformed, or has too many texts.", "model": messages.Refusal},
    503: {"description": "The queue is full. Try again.", "model": messages.Refusal},
}


class Limits(Section):
    max_body: Size
    max_texts: Size
    max_queue: Size


def make_app(classifier: Classifier, limits: Limits, page: bool = True) -> FastAPI:
    # Telemetry's logs would quote the requests that fail.
    app = FastAPI(title="fenlei", version=version("fenlei"), redoc_url=None, telemetry={"logs": False})

    def work(kind: Any, items: list[list[Example]]) -> list[Any]:
        if kind == _EXPLAINING:
            return [explained(classifier, make_table(rows)) for rows in items]
        # Numbered anew, or two requests' first dialogues would run together.
        rows = (row._replace(session=str(number)) for number, item in enumerate(items) for row in item)
        return classifier.classify_table(make_table(rows), top_k=kind)

    batcher = Batcher(work, limits.max_queue)

    @app.post("/predict", **_described(messages.Question, messages.Predictions))
    async def predict(request: Request) -> JSONResponse:
        """One prediction for each text, in order."""
        body = await _body(request, limits.max_body)
        question = _parsed(body, messages.Question)
        if len(question.texts) > limits.max_texts:
            raise HTTPException(422, f"a request takes {limits.max_texts:,} texts at most")
        items = [_rows(classifier, text, f"texts[{number}]") for number, text in enumerate(question.texts)]
        # Long texts count for more, so that a full queue has a bounded size too.
        weight = max(len(items), len(body) * limits.max_texts // limits.max_body, 1)
        top_k = question.top_k and min(question.top_k, len(classifier.label_counts))
        found = await _in_turn(batcher, top_k, items, weight)
        return JSONResponse({"predictions": [answer_of(each, question.min_confidence) for each in found]})

    @app.get("/health")
    async def health() -> messages.Health:
        """It answers at once, however long the queue."""
        return messages.Health(
            status="ok",
            model=classifier.name,
            labels=classifier.labels,
            dialogues=classifier.featurizer.reads_context,
            speakers=classifier.speakers,
        )

    if page:
        _add_page(app, classifier, batcher, limits)
    return app


def _add_page(app: FastAPI, classifier: Classifier, batcher: Batcher, limits: Limits) -> None:
    html = files("fenlei.deploy").joinpath("page.html").read_text(encoding="utf-8")
    own = " ".join(
        f"'sha256-{b64encode(sha256(code.encode()).digest()).decode()}'"
        for _, code in re.findall(r"<(script|style)>(.*?)</\1>", html, re.DOTALL)
    )
    policy = f"default-src 'none'; script-src {own}; style-src {own}; connect-src 'self'; img-src data:"

    @app.get("/", include_in_schema=False)
    async def show_page() -> HTMLResponse:
        return HTMLResponse(html, headers={"Content-Security-Policy": policy})

    @app.post("/explain", **_described(messages.TextToExplain, messages.Explanation))
    async def explain(request: Request) -> JSONResponse:
        """A prediction, with the words, sentences or turns that decided it."""
        asked = _parsed(await _body(request, limits.max_body), messages.TextToExplain)
        rows = _rows(classifier, asked.text, "text")
        if sum(len(row.text) for row in rows) > EXPLAINED_CHARACTERS:
            raise HTTPException(422, f"a text to explain has {EXPLAINED_CHARACTERS:,} characters at most")
        (explanation,) = await _in_turn(batcher, _EXPLAINING, [rows], _EXPLAINING_WEIGHT)
        return JSONResponse(explanation)


def _described(takes: type[BaseModel], gives: type[BaseModel]) -> dict[str, Any]:
    body = {"required": True, "content": {"application/json": {"schema": takes.model_json_schema()}}}
    return {"response_model": gives, "responses": _REFUSALS, "openapi_extra": {"requestBody": body}}


async def _body(request: Request, limit: int) -> bytes:
    """starlette's own limit answers in plain text, which a client that expects JSON cannot read."""
    body, too_large = bytearray(), HTTPException(413, f"a request has {limit:,} bytes at most")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    with suppress(ClientDisconnect):
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise too_large
    return bytes(body)


def _parsed[Message: BaseModel](body: bytes, kind: type[Message]) -> Message:
    """As JSON, whatever the content type: curl's default is a form."""
    try:
        return kind.model_validate(json.loads(body))
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        cause = f"{first['loc'][0]}: {first['msg']}" if first["loc"] else "the body is not an object"
        name, field = next(iter(kind.model_fields.items()))
        example = json.dumps({name: (field.examples or [])[0]}, ensure_ascii=False)
        raise HTTPException(422, f"{cause}. A request looks like {example}") from None
    except (ValueError, RecursionError):
        raise HTTPException(422, "the body is not JSON in UTF-8") from None


def _rows(classifier: Classifier, text: Any, where: str) -> list[Example]:
    if isinstance(text, list) and len(text) > DIALOGUE_TURNS:
        raise HTTPException(422, f"{where}: a dialogue has {DIALOGUE_TURNS} turns at most. Send the latest")
    try:
        return list(classifier.rows_of(text, where))
    except FenleiError as error:
        raise HTTPException(422, str(error)) from None


async def _in_turn(batcher: Batcher, kind: Any, items: list[list[Example]], weight: int) -> Any:
    try:
        return await batcher.submit(kind, items, weight) if items else []
    except QueueFull:
        raise HTTPException(503, "the queue is full. Try again", {"Retry-After": "1"}) from None
    except Exception as error:
        # Without the error's message, which might quote a text.
        log.error(
            "a request failed: %s\n%s",
            type(error).__name__,
            "".join(traceback.format_tb(error.__traceback__)),
        )
        raise HTTPException(500, "the model failed on this request") from None
