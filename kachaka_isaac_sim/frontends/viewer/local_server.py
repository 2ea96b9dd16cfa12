"""viser's server, open to this machine's own pages only."""

import threading
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

import viser
from websockets.asyncio import server as websocket_server
from websockets.http11 import Request, Response

from kachaka_isaac_sim.frontends.loopback import LOOPBACK, REFUSAL, free_port, is_own_request

_Answer = Callable[[websocket_server.ServerConnection, Request], Response | None]

_starting = threading.Lock()


class LocalServer(viser.ViserServer):
    def __init__(self, first_port: int, title: str, head: str) -> None:
        """`title` is the main panel's, and `head` is HTML for the page's head."""
        port = free_port(first_port)  # viser's own search hangs when it runs out of ports
        # viser has no hook for requests, so ours goes into the call with which it starts to listen.
        with _starting:
            serve = websocket_server.serve

            def serve_own(*arguments: Any, process_request: _Answer, **options: Any) -> Any:
                return serve(
                    *arguments,
                    process_request=_guarded(_with_head(process_request, head)),
                    **options,
                )

            vars(websocket_server)["serve"] = serve_own
            try:
                super().__init__(LOOPBACK, port, title, verbose=False)
            finally:
                vars(websocket_server)["serve"] = serve

    def request_share_url(self, verbose: bool = True) -> None:
        """viser would open a public tunnel for any tab that asks, with or without its button."""


def _with_head(answer: _Answer, head: str) -> _Answer:
    def amend(connection: websocket_server.ServerConnection, request: Request) -> Response | None:
        if "Accept-Encoding" in request.headers:
            del request.headers["Accept-Encoding"]
        response = answer(connection, request)
        if response and response.headers.get("Content-Type", "").startswith("text/html"):
            response.body = bytes(response.body).replace(b"<title>Viser</title>", head.encode(), 1)
            del response.headers["Content-Length"]
            response.headers["Content-Length"] = str(len(response.body))
        return response

    return amend


def _guarded(answer: _Answer) -> _Answer:
    def check(connection: websocket_server.ServerConnection, request: Request) -> Response | None:
        if is_own_request(request.headers.get_all("Host"), request.headers.get_all("Origin")):
            return answer(connection, request)
        return connection.respond(HTTPStatus.FORBIDDEN, REFUSAL)

    return check
