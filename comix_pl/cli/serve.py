"""The command `serve`, which answers requests for predictions over HTTP."""

import os
from argparse import ArgumentParser, Namespace

from comix_pl.cli import flags
from comix_pl.errors import needing


def serve_arguments(parser: ArgumentParser) -> None:
    flags.add_model(parser)
    flags.add_threshold(parser)
    flags.add_glossary(parser)
    parser.add_argument(
        "--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)"
    )
    parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes a free one")


def serve_command(options: Namespace) -> None:
    """Answer POST /predict over HTTP, with a page to try the model on.

    It listens on loopback. Any other --host needs a secret in COMIX_TOKEN, for clients to give.
    """
    with needing("serve"):
        from comix_pl.deploy.server import TOKEN, listen, make_app, serve

    token = os.environ.get(TOKEN, "").strip() or None
    with listen(options.host, options.port, token) as listener:
        app = make_app(
            flags.load_predictor(options),
            token,
            options.beams,
            options.batch_size,
            options.threshold,
            flags.glossary(options),
        )
        serve(app, listener, token)
