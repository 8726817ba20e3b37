"""What keeps the server up under load: a bounded queue, and limits on an upload's size and time."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

REQUEST_BYTES = 4 << 20
SILENCE_SECONDS = 10
LINGER_SECONDS = 5
TOO_LARGE = f"a request may have at most {REQUEST_BYTES >> 20} MiB; send the text in parts"
# In a request's scope, once its client has left.
_ABANDONED = "headwise.abandoned"
Item = TypeVar("Item")


def refusal(request: Request, status: int, message: str) -> Response:
    """UDPipe's clients expect plain text, and everyone else JSON."""
    message = message.encode(errors="backslashreplace").decode()
    if request.scope["path"] == "/process":
        return PlainTextResponse(f"{message}\n", status)
    return JSONResponse({"detail": message}, status)


class Workers:
    """Threads that keep parsing off the event loop, and the queue for them. For the loop only."""

    def __init__(self, threads: int, queue: int) -> None:
        self._pool, self._free = ThreadPoolExecutor(threads), asyncio.Semaphore(threads)
        self.capacity, self.requests, self.running = threads + queue, 0, 0

    @contextmanager
    def place(self) -> Iterator[None]:
        if self.requests >= self.capacity:
            raise HTTPException(503, "the server is busy; try again", {"Retry-After": "1"})
        self.requests += 1
        try:
            yield
        finally:
            self.requests -= 1

    async def answer(self, request: Request, work: Callable[[], Response]) -> Response:
        """The request's body must have been read. Long work should use `while_awaited`."""
        with self.place():
            left = asyncio.create_task(_until_client_leaves(request))
            turn = asyncio.create_task(self._free.acquire())
            try:
                await asyncio.wait([left, turn], return_when=asyncio.FIRST_COMPLETED)
                if left.done():
                    raise ClientDisconnect
                return await self._run(work)
            finally:
                request.scope[_ABANDONED] = True  # Also when a second Ctrl-C cancels us.
                left.cancel()
                if not turn.cancel():
                    self._free.release()

    async def _run(self, work: Callable[[], Response]) -> Response:
        self.running += 1
        try:
            return await asyncio.wrap_future(self._pool.submit(work))
        finally:
            self.running -= 1


async def _until_client_leaves(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    request.scope[_ABANDONED] = True


def while_awaited(request: Request, parts: Iterable[Item]) -> Iterator[Item]:
    """A thread cannot be cancelled, so its work stops between two parts of the answer."""
    for part in parts:
        if _ABANDONED in request.scope:
            raise ClientDisconnect
        yield part


class Uploads:
    """Middleware that reads each body, in a place of the queue, which thus bounds the memory."""

    def __init__(self, app: ASGIApp, workers: Workers) -> None:
        self._app, self._workers = app, workers

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        # Nobody is left to answer, so this is no error.
        with suppress(ClientDisconnect):
            try:
                unread = [{"type": "http.request", "body": await self._body(request)}]
            except HTTPException as error:
                await _refuse_and_linger(request, error, send)
                return

            async def replay() -> Message:
                return unread.pop() if unread else await receive()

            await self._app(scope, replay, send)

    async def _body(self, request: Request) -> bytes:
        room = REQUEST_BYTES - len(request.scope["query_string"])
        length = int(request.headers.get("content-length", 0))
        if length > room:
            raise HTTPException(413, TOO_LARGE)
        if not length and "transfer-encoding" not in request.headers:
            return b""
        body, chunks = bytearray(), request.stream()
        with self._workers.place():
            try:
                while chunk := await asyncio.wait_for(anext(chunks), SILENCE_SECONDS):
                    body += chunk
                    if len(body) > room:
                        raise HTTPException(413, TOO_LARGE)
            except TimeoutError:
                problem = f"the upload stood still for {SILENCE_SECONDS} seconds; send it again"
                raise HTTPException(408, problem) from None
        return bytes(body)


async def _refuse_and_linger(request: Request, error: HTTPException, send: Send) -> None:
    """A client that is still sending when we hang up would see a reset instead of the answer."""
    response = refusal(request, error.status_code, error.detail)
    response.headers.update({"Connection": "close", **(error.headers or {})})
    start = {"status": error.status_code, "headers": response.raw_headers}
    await send({"type": "http.response.start", **start})
    await send({"type": "http.response.body", "body": response.body, "more_body": True})
    with suppress(TimeoutError):
        async with asyncio.timeout(LINGER_SECONDS):
            while (await request.receive()).get("more_body"):
                pass
    await send({"type": "http.response.body"})
