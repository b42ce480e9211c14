"""Serves the page from a thread of its own, and carries panels out and commands in."""

import asyncio
import concurrent.futures
import ipaddress
import math
import queue
import secrets
import socket
import threading
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self

import ifaddr
import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from lingodroids.errors import UserError
from lingodroids.host.console.commands import Command
from lingodroids.host.console.view import Exchange

PAGE = Path(__file__).with_name("page")
LOOPBACK = "127.0.0.1"
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
MAX_REQUEST_BYTES = 16_384
EXCHANGES_PER_PANEL = 25
PATIENCE_S = 2.0  # for the run to take up a command
WATCHED_S = 2.0  # after a page last asked for news
FAREWELL_S = 0.6  # in which pages learn that the run has ended


class Server[Order]:
    """Panels are named, immutable values. A page asks for those that changed since it last did."""

    def __init__(
        self, orders: type[Order], page: Path, port: int = 0, addresses: Sequence[str] = ()
    ) -> None:
        """The `page` folder's files are laid over the console's own, which they may use.

        It listens on the loopback, and on any other `addresses` of this computer.
        """
        self._orders = orders
        self._token = secrets.token_urlsafe(16)
        self._addresses, self._port = [LOOPBACK, *addresses], port
        self._files = {path.name: path.read_bytes() for path in (*PAGE.iterdir(), *page.iterdir())}
        self._panels: dict[str, tuple[int, object]] = {}  # each with its version
        self._version = 0
        self._lock = threading.Lock()
        self._commands: queue.SimpleQueue[tuple[Order, concurrent.futures.Future[str]]]
        self._commands = queue.SimpleQueue()
        self._watched_at = -math.inf
        self._served_at: float | None = None

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            listeners = [stack.enter_context(self._listen(each)) for each in self._addresses]
            stack.enter_context(self._serving(listeners))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self.show("closed", True)
        time.sleep(FAREWELL_S * self.is_watched)
        self._stack.close()

    @property
    def links(self) -> list[str]:
        return [f"http://{address}:{self._port}/{self._token}/" for address in self._addresses]

    @property
    def is_watched(self) -> bool:
        return time.monotonic() - self._watched_at < WATCHED_S

    def show(self, panel: str, value: object) -> None:
        """Any thread may call it. `view.py` has the values that the page knows."""
        with self._lock:
            if panel not in self._panels or self._panels[panel][1] != value:
                self._version += 1
                self._panels[panel] = self._version, value

    def serve(self, obey: Callable[[Order], str]) -> None:
        """Answer the pages' commands. Once called, call it often: pages report any long gap."""
        self._served_at = time.monotonic()
        while not self._commands.empty():
            command, reply = self._commands.get()
            if reply.set_running_or_notify_cancel():
                try:
                    reply.set_result(obey(command))
                except UserError as refusal:
                    reply.set_exception(refusal)

    def _listen(self, address: str) -> socket.socket:
        try:
            listener = socket.create_server((address, self._port))
        except (OSError, OverflowError) as error:
            problem = f"The console cannot listen on port {self._port} of {address}"
            raise UserError(f"{problem} ({error}). Give another --port.") from error
        self._port = listener.getsockname()[1]
        return listener

    @contextmanager
    def _serving(self, listeners: Sequence[socket.socket]) -> Iterator[None]:
        app = web.Application(middlewares=[self._guard], client_max_size=MAX_REQUEST_BYTES)
        app.router.add_get("/{token}/{file:[a-z_.]*}", self._file)
        app.router.add_post("/{token}/news", self._news)
        app.router.add_post("/{token}/command", self._command)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        loop = asyncio.new_event_loop()
        thread = threading.Thread(target=loop.run_forever, name="console", daemon=True)
        thread.start()
        try:
            asyncio.run_coroutine_threadsafe(runner.setup(), loop).result()
            for listener in listeners:
                site = web.SockSite(runner, listener)
                asyncio.run_coroutine_threadsafe(site.start(), loop).result()
            yield
        finally:
            asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """A browser names no origin when it follows a link or loads a page's own files."""
        token, ours = request.raw_path.split("/")[1:2], f"http://{request.host}"
        origin = request.headers.get("Origin", ours if request.method == "GET" else "")
        if not (
            request.host.rsplit(":", 1)[0] in ("localhost", *self._addresses)
            and origin == ours
            and secrets.compare_digest(
                "".join(token).encode(errors="replace"), self._token.encode()
            )
        ):
            raise web.HTTPForbidden(text="Use the link that this run printed when it started.")
        try:
            response = await handler(request)
        except (msgspec.DecodeError, UnicodeError) as error:
            response = web.Response(status=400, text=str(error))
        except UserError as refusal:
            response = web.Response(status=409, text=str(refusal))
        response.headers.update(HEADERS)
        return response

    async def _file(self, request: web.Request) -> web.Response:
        name = request.match_info["file"] or "index.html"
        if name not in self._files:
            raise web.HTTPNotFound
        kind = TYPES[Path(name).suffix]
        return web.Response(body=self._files[name], content_type=kind, charset="utf-8")

    async def _news(self, request: web.Request) -> web.Response:
        since = msgspec.json.decode(await request.read(), type=int)
        now = self._watched_at = time.monotonic()
        with self._lock:
            version = self._version
            panels = {name: value for name, (at, value) in self._panels.items() if at > since}
        news = {"version": version, "panels": panels, "stalled_s": now - (self._served_at or now)}
        return web.Response(body=msgspec.json.encode(news), content_type="application/json")

    async def _command(self, request: web.Request) -> web.Response:
        command = msgspec.json.decode(await request.read(), type=self._orders)
        reply: concurrent.futures.Future[str] = concurrent.futures.Future()
        self._commands.put((command, reply))
        answer = asyncio.wrap_future(reply)
        await asyncio.wait([answer], timeout=PATIENCE_S)
        if not answer.done() and (self._never_lapses(command) or reply.cancel()):
            return web.Response(status=503, text="The host did not answer. Try again.")
        return web.Response(text=await answer)

    def _never_lapses(self, command: Order) -> bool:
        """A command that is obeyed late would take its sender by surprise."""
        return False


class Console(Server[Command]):
    """The operator's page."""

    def __init__(self, title: str, port: int = 0, addresses: Sequence[str] = ()) -> None:
        super().__init__(Command, PAGE, port, addresses)
        self._exchanges: list[Exchange] = []
        self._topics: dict[Hashable, int] = {}
        self.show("title", title)

    def say(self, exchange: Exchange, topic: Hashable = None) -> None:
        """Add to the conversation, or replace what was said on the same `topic`."""
        index = len(self._exchanges)
        index = index if topic is None else self._topics.setdefault(topic, index)
        self._exchanges[index : index + 1] = [exchange]
        panel, start = index // EXCHANGES_PER_PANEL, index - index % EXCHANGES_PER_PANEL
        self.show(f"talk/{panel}", self._exchanges[start : start + EXCHANGES_PER_PANEL])

    def last_said(self, count: int) -> list[Exchange]:
        return self._exchanges[-count:]

    def _never_lapses(self, command: Command) -> bool:
        return command.verb == "stop"


def lan_addresses() -> list[str]:
    found = (ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips)
    ours = [ip for ip in found if isinstance(ip, str) and not ipaddress.ip_address(ip).is_loopback]
    if not ours:
        raise UserError("This computer is on no network. Join one, or leave out --lan.")
    return ours
