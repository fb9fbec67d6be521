"""Share the model fairly: a request hands in a little work, and the next when that is done.

The batcher serves in order of arrival. So a new request waits for one turn of each other request,
however large those are.

A model's HTTP interface. No text of a request is ever logged.

Listen for a model's requests, on loopback unless there is a token.
"""

import asyncio
import ipaddress
import logging
import secrets
import socket
from collections.abc import Awaitable, Callable, Iterator, Sequence
from importlib.resources import files
from typing import Annotated, Any

import jinja2
import uvicorn
from batched.aio import AsyncBatchProcessor
from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, create_model
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from comix_pl import __version__
from comix_pl.errors import ComixError
from comix_pl.examples import Tokens
from comix_pl.prediction.predictor import Predictor
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.prediction.tasks.tagging import tokens_of
from comix_pl.text.paragraphs import joined, pieces
from comix_pl.types import JsonObject

log = logging.getLogger(__name__)

Batcher = Callable[[list[Any]], Awaitable[list[JsonObject]]]

# The characters in a turn. Writing a text takes far longer than reading it.
_READ, _TRANSLATED = 4000, 200


async def in_turns(
    batcher: Batcher,
    inputs: Sequence[Any],
    most_inputs: int,
    translates: bool,
    has_left: Callable[[], Awaitable[bool]],
) -> list[JsonObject]:
    """An answer for each input, or for none if the client has left.

    Args:
        batcher: Answers some inputs, along with those of other requests.
        inputs: The request's.
        most_inputs: In a turn.
        translates: Whether a long text may be answered sentence by sentence.
        has_left: Whether the client has gone away.
    """
    room = _TRANSLATED if translates else _READ
    parts = [
        list(pieces(given)) if translates and len(given) > room else [(given, True)]
        for given in inputs
    ]
    asked = [part for listed in parts for part, is_asked in listed if is_asked]
    answers: list[JsonObject] = []
    for turn in _turns(asked, most_inputs, room):
        if answers and await has_left():
            return []
        answers += await batcher(turn)
    in_order = iter(answers)
    return [_whole(listed, in_order) for listed in parts]


def _turns(inputs: Sequence[Any], most_inputs: int, room: int) -> Iterator[list[Any]]:
    turn: list[Any] = []
    used = 0
    for given in inputs:
        size = len("".join(given))
        if turn and (len(turn) == most_inputs or used + size > room):
            yield turn
            turn, used = [], 0
        turn.append(given)
        used += size
    if turn:
        yield turn


def _whole(parts: Sequence[tuple[Any, bool]], in_order: Iterator[JsonObject]) -> JsonObject:
    """One answer from the next ones, which are for a text's pieces."""
    answers = [next(in_order) if is_asked else {"prediction": part} for part, is_asked in parts]
    if len(answers) == 1:
        return answers[0]
    whole: JsonObject = {}
    for answer in answers:
        for name, value in answer.items():
            whole[name] = whole.get(name, []) + value if isinstance(value, list) else value
    return whole | {"prediction": joined(parts, [answer["prediction"] for answer in answers])}


MOST_BYTES = 1_000_000  # in a request
MOST_INPUTS = 256
MOST_CHARACTERS = 20_000  # in a text
MOST_WAITING = 4096  # inputs, of all requests together
PATIENCE = 10  # seconds, for the next piece of a request's body
_GATHERING_MS = 2

Text = Annotated[str, StringConstraints(strict=True, max_length=MOST_CHARACTERS)]


class Answers(BaseModel):
    predictions: list[str | list[str]] = Field(description="One for each input, in order.")
    details: list[dict[str, Any]] = Field(
        description="For each, where they apply: `confidence`; a tagger's `tokens` and `entities`; "
        "a translation's `lost`, `placed` and `untranslated`; and `cut`, if the model read a part."
    )


def _inputs_of(model: Predictor) -> type[BaseModel]:
    one: Any = Text
    if len(model.fields) > 1:
        one = tuple[Text, Text]
    elif TASKS[model.task].example is Tokens:
        one = Text | list[Text]
    listed = Field(max_length=MOST_INPUTS, description=f"Each is: {', '.join(model.fields)}.")
    return create_model("Inputs", inputs=(list[one], listed), __config__=ConfigDict(extra="forbid"))


def make_app(model: Predictor, token: str | None, beams: int | None, batch_size: int) -> FastAPI:
    """With a `token`, only those who give it get predictions."""
    # Without FastAPI's own pages, which fetch their scripts from another site.
    app = FastAPI(
        title=f"comix-pl: {model.task}", version=__version__, docs_url=None, redoc_url=None
    )
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MOST_BYTES)
    app.add_middleware(_Impatient)
    app.add_exception_handler(RequestValidationError, _refuse)
    template = (files(__package__) / "page.html").read_text("utf-8")
    page, waiting = jinja2.Template(template, autoescape=True), 0

    def answer(inputs: Sequence[Any]) -> list[JsonObject]:
        found = model.answers(inputs, with_entities=True, beams=beams, batch_size=batch_size)
        for text, own in zip(inputs, found, strict=True):
            own |= {"tokens": tokens_of(text)} if "entities" in own else {}
        return found

    answer([("ok",) * len(model.fields) if len(model.fields) > 1 else "ok"])  # faults show now
    translates = TASKS[model.task].is_parallel
    together = AsyncBatchProcessor(answer, batch_size=batch_size, timeout_ms=_GATHERING_MS)

    async def authorize(
        given: Annotated[
            HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))
        ],
    ) -> None:
        if not (given and secrets.compare_digest(given.credentials.encode(), str(token).encode())):
            hint = "give the server's token, in the header Authorization: Bearer TOKEN"
            raise HTTPException(401, hint, {"WWW-Authenticate": "Bearer"})

    @app.post("/predict", dependencies=[Depends(authorize)] if token else [])
    async def predict(body: _inputs_of(model), request: Request) -> Answers:  # type: ignore[valid-type]
        nonlocal waiting
        inputs = dict(body)["inputs"]
        for number, tokens in enumerate(inputs):
            if isinstance(tokens, list) and len(" ".join(tokens)) > MOST_CHARACTERS:
                limit = f"its tokens should have at most {MOST_CHARACTERS} characters together"
                raise HTTPException(413, f"inputs[{number}]: {limit}")
        if waiting + len(inputs) > MOST_WAITING:
            raise HTTPException(503, "too many inputs are waiting", {"Retry-After": "1"})
        waiting += len(inputs)
        try:
            found = await in_turns(
                together, inputs, batch_size, translates, request.is_disconnected
            )
        except asyncio.CancelledError:
            raise HTTPException(503, "the server was stopped before it could answer") from None
        except Exception as error:  # whose message may quote a text
            log.error("a prediction failed with %s", type(error).__name__)
            raise HTTPException(500, "the model failed on this batch") from None
        finally:
            waiting -= len(inputs)
        return Answers(predictions=[own.pop("prediction") for own in found], details=found)

    @app.get("/health")
    @app.head("/health", include_in_schema=False)
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def try_it() -> HTMLResponse:
        nonce = secrets.token_urlsafe()
        policy = f"default-src 'none'; connect-src 'self'; script-src 'nonce-{nonce}'; "
        policy += f"style-src 'nonce-{nonce}'; frame-ancestors 'none'"
        text = page.render(task=model.task, fields=model.fields, locked=bool(token), nonce=nonce)
        return HTMLResponse(text, headers={"Content-Security-Policy": policy})

    return app


class _Impatient:
    """Gives up on a client that stops sending, which would keep the server from ending."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def receive_soon() -> Message:
            try:
                async with asyncio.timeout(PATIENCE):
                    return await receive()
            except TimeoutError:
                reason = f"no more of the body came for {PATIENCE} seconds"
                raise HTTPException(408, reason, {"Connection": "close"}) from None

        await self._app(scope, receive_soon if scope["type"] == "http" else receive, send)


async def _refuse(request: Request, error: Exception) -> JSONResponse:
    """One sentence on the first fault. FastAPI's own answer repeats the whole input."""
    assert isinstance(error, RequestValidationError)
    if "json" not in request.headers.get("content-type", "").lower():
        return JSONResponse({"detail": "send JSON, with Content-Type: application/json"}, 415)
    first = error.errors()[0]
    place = next(
        (ascii(own[:40])[1:-1] for own in first["loc"][1:2] if isinstance(own, str)), "the body"
    )
    place += "".join(f"[{own}]" for own in first["loc"][2:] if isinstance(own, int))
    is_large = first["type"] == "string_too_long" or (first["type"], place) == (
        "too_long",
        "inputs",
    )
    shape = "" if is_large else '. Send {"inputs": [...]}, as /openapi.json describes'
    return JSONResponse({"detail": f"{place}: {first['msg']}{shape}"}, 413 if is_large else 422)


TOKEN = "COMIX_TOKEN"
GRACE = 20  # seconds, for the requests in flight when the server is told to end


def listen(host: str, port: int, token: str | None) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host or None, port, flags=socket.AI_PASSIVE)[0]
        if not (token or ipaddress.ip_address(address[0]).is_loopback):
            raise ComixError(
                f"others could reach {host}, so set {TOKEN} to a secret for them to give"
            )
        return socket.create_server(address, family=family)
    except (OSError, OverflowError, UnicodeError) as error:
        raise ComixError(f"cannot listen on {host}, port {port}: {error}") from error


def serve(app: FastAPI, listener: socket.socket, token: str | None) -> None:
    """Until SIGTERM or Ctrl-C, after which the requests in flight get `GRACE` seconds."""
    address, port = listener.getsockname()[:2]
    host = f"[{address}]" if ":" in address else address
    if not token:  # or any web page could reach it, under a name that it points at loopback
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=["localhost", host])
    log.info("serving on http://%s:%d", host, port)
    config = uvicorn.Config(
        app, access_log=False, log_level="warning", timeout_graceful_shutdown=GRACE
    )
    uvicorn.Server(config).run([listener])
