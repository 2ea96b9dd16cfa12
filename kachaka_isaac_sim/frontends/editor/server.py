"""Serves the editor's page on loopback, and answers its requests."""

import contextlib
import io
import json
import logging
import threading
from collections.abc import Iterator
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib import resources
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any, TypeVar
from urllib.parse import parse_qs, urlsplit

from PIL import Image
from pydantic import NonNegativeInt, ValidationError

from kachaka_isaac_sim.config.messages import broken_rule, dotted
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.config.values import Section
from kachaka_isaac_sim.errors import InputError, KachakaSimError
from kachaka_isaac_sim.frontends.editor.backdrop import catalogue, level_maps
from kachaka_isaac_sim.frontends.editor.layout_file import ConflictError, Draft, LayoutFile
from kachaka_isaac_sim.frontends.editor.review import review
from kachaka_isaac_sim.frontends.loopback import LOOPBACK, REFUSAL, free_port, is_own_request
from kachaka_isaac_sim.scene.files.layout.schema import Point
from kachaka_isaac_sim.scene.plans.ink import read_plan
from kachaka_isaac_sim.scene.plans.tracing import name_from, trace

_log = logging.getLogger(__name__)

Body = TypeVar("Body", bound=Section)

_MAX_BODY = 2_000_000  # bytes
_POLL = 0.05  # s between looks at whether to stop
_JSON = "application/json"
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",  # a request for a picture has no Origin
    "X-Content-Type-Options": "nosniff",
}


class _Changed(Section):
    values: dict[str, Any]
    revision: str


class _Review(_Changed):
    level: NonNegativeInt = 0
    shelf: str = ""


class _Trace(Section):
    image: str
    scale: float
    origin: Point | None = None


@contextlib.contextmanager
def editing(layout: Path, plan: Path | None, config: Config, port: int) -> Iterator[str]:
    """Yields the page's address, which is on the first free port from `port`. 0 takes any."""
    if plan:
        read_plan(plan)
    with _Server(layout, plan, config, port) as server:
        thread = threading.Thread(target=server.serve_forever, args=(_POLL,), name="editor")
        thread.start()
        try:
            yield f"http://{LOOPBACK}:{server.server_address[1]}"
        finally:
            server.shutdown()
            thread.join()


class _Server(ThreadingTCPServer):
    """Not an HTTPServer, which would ask a name server for its own name."""

    allow_reuse_address = daemon_threads = True
    request_queue_size = 32  # the page asks for all its files at once

    def __init__(self, layout: Path, plan: Path | None, config: Config, port: int) -> None:
        self.new_plan = name_from(layout, plan) if plan else None
        self.file, self.config = LayoutFile(layout, self.new_plan), config
        self.reviewing = threading.Lock()
        page = resources.files(__package__) / "page"
        self.page = {f"/{each.name}": each for each in page.iterdir()} | {"/": page / "index.html"}
        super().__init__((LOOPBACK, free_port(port)), _Handler)


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        self._answer()

    def do_POST(self) -> None:
        self._answer()

    def log_message(self, format: str, *args: Any) -> None:
        _log.debug(format, *args)

    def _answer(self) -> None:
        routes = {
            "GET /layout": self._layout,
            "GET /plan": self._plan,
            "POST /trace": self._trace,
            "POST /review": self._review,
            "POST /text": self._text,
            "POST /save": self._save,
        }
        hosts, origins = (self.headers.get_all(name, []) for name in ("Host", "Origin"))
        with contextlib.suppress(ConnectionError):  # the page drops a review when it is out of date
            if not is_own_request(hosts, origins):
                self._send(REFUSAL.encode(), "text/plain", HTTPStatus.FORBIDDEN)
                return
            try:
                routes.get(f"{self.command} {urlsplit(self.path).path}", self._page_file)()
            except KachakaSimError as error:
                is_conflict = isinstance(error, ConflictError)
                status = HTTPStatus.CONFLICT if is_conflict else HTTPStatus.BAD_REQUEST
                self._send_json({"error": str(error)}, status)

    def _page_file(self) -> None:
        if file := self.server.page.get(urlsplit(self.path).path):
            self._send(file.read_bytes(), f"{_TYPES[Path(file.name).suffix]}; charset=utf-8")
        else:
            self._send_json({"error": "there is no such page"}, HTTPStatus.NOT_FOUND)

    def _layout(self) -> None:
        draft, revision = self.server.file.open()
        self._send_json(
            {
                "name": draft.path.name,
                "values": draft.values,
                "revision": revision,
                "newPlan": self.server.new_plan,
                "maps": level_maps(draft, self.server.config),
                "catalogue": catalogue(self.server.config),
            }
        )

    def _plan(self) -> None:
        name, png = parse_qs(urlsplit(self.path).query).get("image", [""])[0], io.BytesIO()
        self._picture(name).save(png, "PNG", compress_level=1)
        self._send(png.getvalue(), "image/png")

    def _trace(self) -> None:
        asked = self._body(_Trace)
        self._send_json(trace(self._picture(asked.image), asked.image, asked.scale, asked.origin))

    def _review(self) -> None:
        """One line of JSON for each finding, as the ways through a large site take a while."""
        asked, file = self._body(_Review), self.server.file
        draft = Draft(file.path, file.text_with(asked.values, asked.revision))
        with self.server.reviewing:
            self._send(None, "application/x-ndjson")
            for finding in review(draft, asked.level, asked.shelf, self.server.config):
                self.wfile.write(f"{json.dumps(finding)}\n".encode())
            self.wfile.write(b'{"done": true}\n')

    def _text(self) -> None:
        asked = self._body(_Changed)
        self._send_json({"text": self.server.file.text_with(asked.values, asked.revision)})

    def _save(self) -> None:
        asked = self._body(_Changed)
        revision, backup = self.server.file.save(asked.values, asked.revision)
        kept = backup and f"{backup.parent.name}/{backup.name}"
        self._send_json({"revision": revision, "backup": kept})

    def _picture(self, name: str) -> Image.Image:
        self.server.file.require_named(name)
        return read_plan(Draft(self.server.file.path, "").beside(name))

    def _body(self, model: type[Body]) -> Body:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) > _MAX_BODY:
            raise InputError(f"a request may hold {_MAX_BODY} bytes at most")
        data = self.rfile.read(int(length))
        if self.headers.get_content_type() != _JSON:
            raise InputError(f"a request's type must be {_JSON}")
        try:
            return model.model_validate_json(data)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"{dotted(first['loc']) or 'request'}: {broken_rule(first)}") from None

    def _send_json(self, value: Any, status: HTTPStatus = HTTPStatus.OK) -> None:
        self._send(json.dumps(value).encode(), _JSON, status)

    def _send(self, data: bytes | None, kind: str, status: HTTPStatus = HTTPStatus.OK) -> None:
        """With no `data`, the body is whatever is written until the connection closes."""
        self.send_response(status)
        length = {} if data is None else {"Content-Length": str(len(data))}
        for name, value in (_HEADERS | length | {"Content-Type": kind}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data or b"")
