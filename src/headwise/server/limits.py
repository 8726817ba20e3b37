"""What keeps the server up under load: a limit on a request's size, and a bounded queue."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

REQUEST_BYTES = 4 << 20
LINGER_SECONDS = 5
TOO_LARGE = f"a request may have at most {REQUEST_BYTES >> 20} MiB; send the text in parts"


def refusal(request: Request, status: int, message: str) -> Response:
    """UDPipe's clients expect plain text, and everyone else JSON."""
    message = message.encode(errors="backslashreplace").decode()
    if request.scope["path"] == "/process":
        return PlainTextResponse(f"{message}\n", status)
    return JSONResponse({"detail": message}, status)


class SizeLimit:
    """Middleware that reads each body, and answers 413 as soon as one proves too large."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        # Nobody is left to answer, so this is no error.
        with suppress(ClientDisconnect):
            body = await _body_within_limit(request)
            if body is None:
                await _refuse_and_linger(request, send)
                return
            unread = [{"type": "http.request", "body": body}]

            async def replay() -> Message:
                return unread.pop() if unread else await receive()

            await self._app(scope, replay, send)


async def _body_within_limit(request: Request) -> bytes | None:
    room = REQUEST_BYTES - len(request.scope["query_string"])
    if int(request.headers.get("content-length", 0)) > room:
        return None
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > room:
            return None
    return bytes(body)


async def _refuse_and_linger(request: Request, send: Send) -> None:
    """A client that is still sending when we hang up would see a reset instead of the answer."""
    response = refusal(request, 413, TOO_LARGE)
    response.headers["Connection"] = "close"
    await send({"type": "http.response.start", "status": 413, "headers": response.raw_headers})
    await send({"type": "http.response.body", "body": response.body, "more_body": True})
    with suppress(TimeoutError):
        async with asyncio.timeout(LINGER_SECONDS):
            while (await request.receive()).get("more_body"):
                pass
    await send({"type": "http.response.body"})


class Workers:
    """Threads that keep parsing off the event loop. Only the loop's thread calls `answer`."""

    def __init__(self, threads: int, queue: int) -> None:
        self._pool, self._free = ThreadPoolExecutor(threads), asyncio.Semaphore(threads)
        self.capacity, self.requests = threads + queue, 0

    async def answer(self, request: Request, work: Callable[[], Response]) -> Response:
        """The request's body must have been read."""
        if self.requests >= self.capacity:
            raise HTTPException(503, "the server is busy; try again", {"Retry-After": "1"})
        self.requests += 1
        try:
            async with self._free:
                if await request.is_disconnected():
                    raise ClientDisconnect
                return await asyncio.wrap_future(self._pool.submit(work))
        finally:
            self.requests -= 1
