"""Listen for a model's requests, on loopback unless there is a token."""

import ipaddress
import logging
import socket

import uvicorn
from fastapi import FastAPI
from starlette.middleware.trustedhost import TrustedHostMiddleware

from comix_pl.errors import ComixError

log = logging.getLogger(__name__)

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
