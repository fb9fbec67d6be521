"""Serve a model over HTTP: on loopback, unless there is a token. No request's text is ever logged.

Requests share the model fairly. Each hands in a turn, a little of its work, and the next turn when
that is done. The batcher serves in order of arrival, so a new request waits for one turn of each
other request, however large those are.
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
from fastapi.responses import HTMLResponse, JSONResponse, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, create_model
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from comix_pl import __version__
from comix_pl.deploy.monitoring import Monitor
from comix_pl.errors import ComixError
from comix_pl.examples import Tokens
from comix_pl.prediction.predictor import Predictor, Threshold
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.prediction.tasks.tagging import tokens_of
from comix_pl.text.glossary import Glossary
from comix_pl.text.paragraphs import join_pieces, split_text
from comix_pl.types import JsonObject

log = logging.getLogger(__name__)

TOKEN = "COMIX_TOKEN"  # the environment variable that holds the secret

MOST_BYTES = 1_000_000  # in a request
MOST_INPUTS = 256  # in a request
MOST_CHARACTERS = 20_000  # in a text
MOST_WAITING = 4096  # inputs, of all requests together
PATIENCE = 10  # seconds, for the next piece of a request's body
GRACE = 20  # seconds, for the requests in flight when the server is told to end
_GATHERING_MS = 2  # how long a batch waits for more inputs
_MOST_QUOTED = 40  # characters of a field's name, in a refusal

# The characters in a turn. Writing a text takes far longer than reading it.
_READ_IN_A_TURN = 4000
_TRANSLATED_IN_A_TURN = 200

Text = Annotated[str, StringConstraints(strict=True, max_length=MOST_CHARACTERS)]
# A text, a tuple of two texts, or a list of tokens.
Input = Sequence[str]
Batcher = Callable[[list[Input]], Awaitable[list[JsonObject]]]


class Answers(BaseModel):
    model: str = Field(description="The id of the model that answered.")
    predictions: list[str | list[str] | None] = Field(
        description="One for each input, in order; null where the threshold is not met."
    )
    details: list[dict[str, Any]] = Field(
        description="For each, where they apply: `confidence`; a tagger's `tokens` and `entities`; "
        "a translation's `lost`, `placed`, `added` and `untranslated`; and `cut`, if the model "
        "read a part."
    )


def make_app(
    model: Predictor,
    token: str | None,
    beams: int | None,
    batch_size: int,
    threshold: Threshold = None,
    glossary: Glossary | None = None,
) -> FastAPI:
    """Build the app: POST /predict, GET /health and /metrics, and at / a page to try the model on.

    Args:
        model: The model to serve.
        token: The secret that a client must give for predictions and metrics, if there is one.
        beams: The search's width, or None for the one that was saved with the model.
        batch_size: The most inputs in a batch, and in a request's turn.
        threshold: As for `Predictor.predict`.
        glossary: Likewise.
    """
    # Without FastAPI's own pages, which fetch their scripts from another site.
    app = FastAPI(
        title=f"comix-pl: {model.task}", version=__version__, docs_url=None, redoc_url=None
    )
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MOST_BYTES)
    app.add_middleware(_Impatient)
    monitor = Monitor(model)
    app.add_middleware(monitor.timing)
    app.add_exception_handler(RequestValidationError, _refuse)
    template = (files(__package__) / "page.html").read_text("utf-8")
    page = jinja2.Template(template, autoescape=True)
    waiting = 0  # inputs, of all requests together
    monitor.waiting.set_function(lambda: waiting)

    def answer_batch(inputs: Sequence[Any]) -> list[JsonObject]:
        answers = model.answers(
            inputs,
            threshold=threshold,
            with_entities=True,
            glossary=glossary,
            beams=beams,
            batch_size=batch_size,
        )
        for text, answer in zip(inputs, answers, strict=True):
            if "entities" in answer:
                answer["tokens"] = tokens_of(text)
        return answers

    # Predict once, so that a fault in the model or in its settings shows before any request.
    trial_input = ("ok",) * len(model.fields) if len(model.fields) > 1 else "ok"
    answer_batch([trial_input])
    translates = TASKS[model.task].is_parallel
    batcher = AsyncBatchProcessor(answer_batch, batch_size=batch_size, timeout_ms=_GATHERING_MS)

    async def authorize(
        bearer: Annotated[
            HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))
        ],
    ) -> None:
        expected = str(token).encode()
        if not (bearer and secrets.compare_digest(bearer.credentials.encode(), expected)):
            hint = "give the server's token, in the header Authorization: Bearer TOKEN"
            raise HTTPException(401, hint, {"WWW-Authenticate": "Bearer"})

    guards = [Depends(authorize)] if token else []

    @app.post("/predict", dependencies=guards)
    async def predict(body: _request_schema(model), request: Request) -> Answers:  # type: ignore[valid-type]
        nonlocal waiting
        inputs = dict(body)["inputs"]
        _check_token_lengths(inputs)
        if waiting + len(inputs) > MOST_WAITING:
            raise HTTPException(503, "too many inputs are waiting", {"Retry-After": "1"})
        waiting += len(inputs)
        try:
            answers = await in_turns(
                batcher, inputs, batch_size, translates, request.is_disconnected
            )
        except asyncio.CancelledError:
            raise HTTPException(503, "the server was stopped before it could answer") from None
        except Exception as error:  # whose message may quote a text
            log.error("a prediction failed with %s", type(error).__name__)
            raise HTTPException(500, "the model failed on this batch") from None
        finally:
            waiting -= len(inputs)
        monitor.count_answers(answers)
        predictions = [answer.pop("prediction") for answer in answers]
        return Answers(model=model.run.id, predictions=predictions, details=answers)

    @app.get("/health")
    @app.head("/health", include_in_schema=False)
    async def health() -> dict[str, str]:
        return {"status": "ok", "model": model.run.id}

    @app.get("/metrics", dependencies=guards, include_in_schema=False)
    async def metrics() -> Response:
        return Response(generate_latest(monitor.registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    async def try_it() -> HTMLResponse:
        nonce = secrets.token_urlsafe()
        policy = f"default-src 'none'; connect-src 'self'; script-src 'nonce-{nonce}'; "
        policy += f"style-src 'nonce-{nonce}'; frame-ancestors 'none'"
        text = page.render(task=model.task, fields=model.fields, locked=bool(token), nonce=nonce)
        return HTMLResponse(text, headers={"Content-Security-Policy": policy})

    return app


def listen(host: str, port: int, token: str | None) -> socket.socket:
    """Open the server's socket. Without a token, any address but loopback is refused."""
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
    """Serve until SIGTERM or Ctrl-C, after which the requests in flight get `GRACE` seconds."""
    address, port = listener.getsockname()[:2]
    host = f"[{address}]" if ":" in address else address
    if not token:
        # Without this check, any web page could reach it, under a name that it points at loopback.
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=["localhost", host])
    log.info("serving on http://%s:%d", host, port)
    config = uvicorn.Config(
        app, access_log=False, log_level="warning", timeout_graceful_shutdown=GRACE
    )
    uvicorn.Server(config).run([listener])


def _request_schema(model: Predictor) -> type[BaseModel]:
    """Make the pydantic model of a request's body, whose inputs depend on the task."""
    input_type: Any = Text
    if len(model.fields) > 1:
        input_type = tuple[Text, Text]
    elif TASKS[model.task].example is Tokens:
        input_type = Text | list[Text]
    field = Field(max_length=MOST_INPUTS, description=f"Each is: {', '.join(model.fields)}.")
    return create_model(
        "Inputs", inputs=(list[input_type], field), __config__=ConfigDict(extra="forbid")
    )


def _check_token_lengths(inputs: Sequence[Input]) -> None:
    """Refuse a list of tokens that is longer than a text may be. The schema limits only each."""
    for number, tokens in enumerate(inputs):
        if isinstance(tokens, list) and len(" ".join(tokens)) > MOST_CHARACTERS:
            limit = f"its tokens should have at most {MOST_CHARACTERS} characters together"
            raise HTTPException(413, f"inputs[{number}]: {limit}")


async def _refuse(request: Request, error: Exception) -> JSONResponse:
    """Answer a faulty body with one sentence on its first fault. FastAPI would repeat all of it."""
    assert isinstance(error, RequestValidationError)
    if "json" not in request.headers.get("content-type", "").lower():
        return JSONResponse({"detail": "send JSON, with Content-Type: application/json"}, 415)
    fault = error.errors()[0]
    place = _place_in_body(fault["loc"])
    detail = f"{place}: {fault['msg']}"
    has_too_many_inputs = fault["type"] == "too_long" and place == "inputs"
    if has_too_many_inputs or fault["type"] == "string_too_long":
        return JSONResponse({"detail": detail}, 413)
    detail += '. Send {"inputs": [...]}, as /openapi.json describes'
    return JSONResponse({"detail": detail}, 422)


def _place_in_body(location: Sequence[str | int]) -> str:
    """Write where pydantic saw a fault, such as ("body", "inputs", 3), as `inputs[3]`."""
    place = "the body"
    if len(location) > 1 and isinstance(location[1], str):
        # The name may be any that the client sent, so it is cut short and escaped.
        quoted = ascii(location[1][:_MOST_QUOTED])
        place = quoted[1:-1]
    return place + "".join(f"[{index}]" for index in location[2:] if isinstance(index, int))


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


async def in_turns(
    batcher: Batcher,
    inputs: Sequence[Input],
    most_inputs: int,
    translates: bool,
    has_left: Callable[[], Awaitable[bool]],
) -> list[JsonObject]:
    """Answer a request's inputs a turn at a time, so that other requests can come between.

    Args:
        batcher: Answers a turn's inputs, along with those of other requests.
        inputs: All the inputs of the request.
        most_inputs: How many a turn may have.
        translates: Whether a long text may be answered sentence by sentence.
        has_left: Tells whether the client has gone away.

    Returns:
        An answer for each input, or none at all if the client has left.
    """
    most_characters = _TRANSLATED_IN_A_TURN if translates else _READ_IN_A_TURN
    # Each input in pieces, each with whether the model is asked for it. Most inputs are one piece.
    cut_inputs: list[list[tuple[Any, bool]]] = []
    for text in inputs:
        if translates and isinstance(text, str) and len(text) > most_characters:
            cut_inputs.append(list(split_text(text)))
        else:
            cut_inputs.append([(text, True)])
    asked = [piece for cut in cut_inputs for piece, is_asked in cut if is_asked]

    answers: list[JsonObject] = []
    for turn in _split_into_turns(asked, most_inputs, most_characters):
        if answers and await has_left():
            return []
        answers += await batcher(turn)
    unused_answers = iter(answers)
    return [_join_answers(cut, unused_answers) for cut in cut_inputs]


def _split_into_turns(
    inputs: Sequence[Input], most_inputs: int, most_characters: int
) -> Iterator[list[Input]]:
    """Group inputs in order, within both limits. An input that is too long has a turn to itself."""
    turn: list[Input] = []
    characters = 0
    for task_input in inputs:
        size = len("".join(task_input))
        if turn and (len(turn) == most_inputs or characters + size > most_characters):
            yield turn
            turn = []
            characters = 0
        turn.append(task_input)
        characters += size
    if turn:
        yield turn


def _join_answers(
    cut: Sequence[tuple[Any, bool]], unused_answers: Iterator[JsonObject]
) -> JsonObject:
    """Make one answer for an input, from the answers for its pieces.

    Args:
        cut: The input's pieces, each with whether the model was asked for it.
        unused_answers: The model's answers in order. One is taken for each piece that was asked.
    """
    answers = [
        next(unused_answers) if is_asked else {"prediction": piece} for piece, is_asked in cut
    ]
    if len(answers) == 1:
        return answers[0]
    whole: JsonObject = {}
    for answer in answers:
        for name, value in answer.items():
            if isinstance(value, list):
                whole[name] = whole.get(name, []) + value
            else:
                whole[name] = value
    whole["prediction"] = join_pieces(cut, [answer["prediction"] for answer in answers])
    return whole
