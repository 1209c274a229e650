"""Listens, and serves until it is interrupted."""

import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from demur.core.errors import InputError
from demur.web.access import access_for
from demur.web.app import create_app
from demur.workspace import Workspace


def serve(
    workspace: Workspace,
    host: str,
    port: int,
    url: str | None,
    reviewer: str | None,
    announce: Callable[[str], None],
) -> None:
    access = access_for(workspace.config.tokens, host, url, reviewer)
    # Opened first, so that a ledger that cannot be used stops the start and not each request.
    workspace.ledger.entries.last_number()
    with listen(host, port) as listener, suppress(KeyboardInterrupt):
        port = listener.getsockname()[1]
        server = http_server(create_app(workspace, access, port))
        announce(access.public_origin or f"http://{f'[{host}]' if ':' in host else host}:{port}")
        server.run([listener])


def http_server(app: ASGIApp) -> uvicorn.Server:
    """It keeps no access log, since addresses hold users' ids."""
    return uvicorn.Server(
        uvicorn.Config(app, ws="none", lifespan="off", log_level="warning", server_header=False)
    )


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}, port {port}: {error.strerror}; try another --host or --port"
        ) from error
    # asyncio does this only for the sockets that it makes. Without it, each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
