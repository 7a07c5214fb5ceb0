"""The server's routes and limits."""

import json
import logging
import re
import traceback
from base64 import b64encode
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from typing import Any, TypeVar

from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, ValidationError
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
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

Message = TypeVar("Message", bound=BaseModel)

_EXPLAINING, _EXPLAINING_WEIGHT = "explaining", 256
_REFUSALS: dict[int | str, dict[str, Any]] = {
    413: {"description": "The body is too large."},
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
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=limits.max_body)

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
        question = await _read(request, messages.Question)
        if len(question.texts) > limits.max_texts:
            raise HTTPException(422, f"a request takes {limits.max_texts:,} texts at most")
        items = [_rows(classifier, text, f"texts[{number}]") for number, text in enumerate(question.texts)]
        # Long texts count for more, so that a full queue has a bounded size too.
        weight = max(len(items), len(await request.body()) * limits.max_texts // limits.max_body, 1)
        top_k = question.top_k and min(question.top_k, len(classifier.label_counts))
        found = await _in_turn(batcher, top_k, items, weight)
        return JSONResponse({"predictions": [answer_of(each, question.min_confidence) for each in found]})

    @app.get("/health")
    async def health() -> messages.Health:
        """It answers at once, however long the queue."""
        return messages.Health(
            status="ok",
            model=classifier.model,
            labels=classifier.labels,
            dialogues=classifier.featurizer.reads_context,
            speakers=classifier.speakers,
        )

    if page:
        _add_page(app, classifier, batcher)
    return app


def _add_page(app: FastAPI, classifier: Classifier, batcher: Batcher) -> None:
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
        rows = _rows(classifier, (await _read(request, messages.TextToExplain)).text, "text")
        if sum(len(row.text) for row in rows) > EXPLAINED_CHARACTERS:
            raise HTTPException(422, f"a text to explain has {EXPLAINED_CHARACTERS:,} characters at most")
        (explanation,) = await _in_turn(batcher, _EXPLAINING, [rows], _EXPLAINING_WEIGHT)
        return JSONResponse(explanation)


def _described(takes: type[BaseModel], gives: type[BaseModel]) -> dict[str, Any]:
    body = {"required": True, "content": {"application/json": {"schema": takes.model_json_schema()}}}
    return {"response_model": gives, "responses": _REFUSALS, "openapi_extra": {"requestBody": body}}


async def _read(request: Request, kind: type[Message]) -> Message:
    """As JSON, whatever the content type: curl's default is a form."""
    try:
        return kind.model_validate(json.loads(await request.body()))
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise HTTPException(
            422, f"{'.'.join(map(str, first['loc'])) or 'the body'}: {first['msg']}"
        ) from None
    except (ValueError, RecursionError, ClientDisconnect):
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
