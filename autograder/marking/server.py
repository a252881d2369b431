"""The marking page's server. It serves the page's own files, and answers only to its token.

The page sends the token in a header, which no other site can make a browser do. The cookie only
lets a browser load the empty page again, since servers on other ports are sent it too.
"""

import asyncio
import errno
import hashlib
import json
import secrets
import signal
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from pydantic import BaseModel
from tornado import httpserver, netutil, web

from autograder.core.errors import UserError
from autograder.marking import order
from autograder.marking.reservations import Reservations
from autograder.marking.saving import Change
from autograder.marking.students import Students
from autograder.records import decisions, marks
from autograder.records.rubric import Item
from autograder.reports import typeset
from autograder.reports.pages import template
from autograder.reports.refresher import Refresher, course_of

_PORTS_TRIED = 50  # JupyterLab often has the first.
_STATIC = Path(__file__).with_name("static")
_TYPES = {".js": "text/javascript", ".css": "text/css"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class _Request(BaseModel):
    """Each action reads the fields that it needs."""

    marker: str = ""
    page: str = ""
    kind: str = ""
    key: str = ""
    student: str = ""
    assignment: str = ""
    number: int = 0
    known: dict[str, str] = {}
    wanted: list[str] = []
    changes: list[Change] = []
    items: list[Item] = []
    accepted: int = 0
    version: str = ""
    text: str = ""


_Actions = dict[str, Callable[[Students, _Request], Any]]
_READING: _Actions = {
    "login": lambda *_: decisions.login(),
    "home": lambda desk, _: desk.home(),
    "names": lambda desk, _: desk.names(),
    "flagged": lambda desk, _: desk.flagged(),
    "student": lambda desk, r: desk.student(r.student),
    "standing": lambda desk, r: desk.beside_card(r.student, r.key),
    "queue": lambda desk, r: desk.queue(r.kind, r.key, r.known),
    "pictures": lambda desk, r: {"html": desk.pictured(r.key)},
}
_WRITING: _Actions = {
    "save": lambda desk, r: desk.save(r.changes),
    "rubric": lambda desk, r: desk.set_rubric(r.key, r.version, r.items, r.accepted),
    "flag": lambda desk, r: desk.flag(r.key, r.version, r.text),
    "settle": lambda desk, r: desk.settle(r.student, r.assignment, r.kind, r.version),
    "use": lambda desk, r: desk.choose(r.student, r.number, r.version, use=True),
    "withdraw": lambda desk, r: desk.choose(r.student, r.number, r.version, use=False),
}


class _Handler(web.RequestHandler):
    def set_default_headers(self) -> None:
        for name, value in _HEADERS.items():
            self.set_header(name, value)


class _Page(_Handler):
    def get(self) -> None:
        token, given = self.settings["token"], self.get_query_argument("token", "")
        if _equal(given, self.settings["ticket"]):
            self.settings["ticket"] = secrets.token_hex()
            return self.redirect(f"?token={quote(token, safe='')}")
        cookie, seal = f"marking-{self.settings['folder']}", _digest(token).hex()
        if _equal(given, token) or (not given and _equal(self.get_cookie(cookie) or "", seal)):
            self.set_cookie(cookie, seal, expires_days=30, httponly=True, samesite="Lax")
            page = (_STATIC / "index.html").read_text(encoding="utf-8")
            # Unsaved marks are kept in the browser, which may serve another folder on this port.
            return self.write(page.replace("{folder}", self.settings["folder"]))
        self.set_status(403)
        return self.write((_STATIC / "token.html").read_bytes())


class _File(_Handler):
    def get(self, name: str) -> None:
        if name == "exercise.css":
            self.write(f".feedback {{ {template(name).render()} }}")
        elif name in (path.name for path in _STATIC.iterdir()):
            self.write((_STATIC / name).read_bytes())
        else:
            raise web.HTTPError(404)
        self.set_header("Content-Type", f"{_TYPES[Path(name).suffix]}; charset=utf-8")


class _Api(_Handler):
    async def post(self, action: str) -> None:
        if not _equal(unquote(self.request.headers.get("X-Token", "")), self.settings["token"]):
            raise web.HTTPError(403)
        try:
            # A browser can send half of an emoji, which is not text.
            body = json.dumps(json.loads(self.request.body), ensure_ascii=False)
            asked = _Request.model_validate_json(body.encode("utf-8", "replace"))
        except ValueError as error:
            self.set_status(400)
            return self.write({"error": f"The server cannot read that. {error}"})
        try:
            if action == "reserve":
                reply = self.settings["reserved"].take(asked.page, asked.marker, asked.wanted)
            else:
                reply = await asyncio.to_thread(self._answer, action, asked)
        except (UserError, OSError) as error:
            self.set_status(409)
            reply = {"error": str(error)}
        self.set_header("Content-Type", "application/json")
        return self.write(json.dumps(reply))

    def _answer(self, action: str, asked: _Request) -> Any:
        if action == "problem":
            return self.settings["refresher"].problem()
        if action == "preview":
            return {"html": typeset.html(asked.text[: marks.MAX_COMMENT], breaks=True)}
        if action not in _READING | _WRITING:
            raise web.HTTPError(404)
        out = self.settings["out"]
        with marks.opened(course_of(out), out, write=action in _WRITING) as book:
            return (_READING | _WRITING)[action](Students(book, asked.marker[:80]), asked)


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode("utf-8", "replace")).digest()


def _equal(given: str, secret: str) -> bool:
    return secrets.compare_digest(_digest(given), _digest(secret))


def listen(ip: str, port: int) -> list[socket.socket]:
    """On this port, or the first free one after it."""
    for number in range(port, min(port + _PORTS_TRIED, 2**16)):
        try:
            return netutil.bind_sockets(number, None if ip == "*" else ip)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise UserError(f"Cannot listen on {ip}, port {number}: {error}") from None
    raise UserError(f"Port {port} and those after it are in use. Choose another with --port.")


async def serve(out: Path, sockets: list[socket.socket], token: str, browse: str | None) -> None:
    """Until Ctrl-C or SIGTERM. `browse` is the page's address, to open it in a browser."""
    routes: list[Any] = [
        (r"/(?:marking)?", web.RedirectHandler, {"url": "/marking/", "permanent": False}),
        (r"/marking/", _Page),
        (r"/marking/(\w+\.(?:js|css))", _File),
        (r"/marking/api/(\w+)", _Api),
    ]
    # Other users can read a browser's command line, so it gets a token that works only once.
    ticket, stopped = secrets.token_hex(), asyncio.Event()
    with closing(Refresher(out)) as refresher:
        application = web.Application(
            routes,
            out=out,
            folder=marks.short_digest(str(out)),
            token=token,
            ticket=ticket,
            reserved=Reservations(),
            refresher=refresher,
            log_function=lambda handler: None,  # An address may hold the token.
        )
        server = httpserver.HTTPServer(application)
        server.add_sockets(sockets)
        loop = asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopped.set))
        if browse:
            link = f"{browse}?token={ticket}"
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        # scikit-learn takes seconds to import. That passes while the marker picks a question.
        loop.call_later(1, loop.run_in_executor, None, order.alike, ("a", "b", "c"))
        await stopped.wait()
        server.stop()
        await server.close_all_connections()
        await loop.shutdown_default_executor()  # A save that is under way reaches the last refresh.
