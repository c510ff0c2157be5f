"""What keeps a lecture hall's requests from swamping the web process. Django gives each one a thread."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from io import BytesIO

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone
from whitenoise.middleware import WhiteNoiseMiddleware

from faceapp.checkin import line
from faceapp.ops.bodies import Message, Receive, Send

Application = Callable[[Message, Receive, Send], Awaitable[None]]

# Each lane's paths, and how many of its requests run at once. The first that matches is taken.
# A scan fixes the time of arrival, and it does not wait behind those on their way to a face check.
LANES = {r"/s/": 3, r"/check-in/ticket/": 1, r"/check-in/\d+/face/": 1, r"/check-in/": 2}
BODY_HEADERS = (b"content-length", b"transfer-encoding")


class Pages(ASGIHandler):
    """Runs a request in one visit to its thread. Django's own goes back and forth between middlewares."""

    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async=False)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        return await sync_to_async(self.get_response)(request)


def serve_assets(pages: Application) -> Application:
    """Answer for WhiteNoise's files without entering Django, at a tenth of the cost."""
    files = WhiteNoiseMiddleware().files

    async def application(scope: Message, receive: Receive, send: Send) -> None:
        file = files.get(scope["path"])
        if file is None:
            return await pages(scope, receive, send)
        asked = {
            "HTTP_" + name.decode("latin-1").upper().replace("-", "_"): value.decode("latin-1")
            for name, value in scope["headers"]
        }
        found = file.get_response(scope["method"], asked)
        with found.file or BytesIO() as opened:
            body = opened.read()
        headers = [(name.encode(), value.encode()) for name, value in found.headers]
        headers.append((b"X-Content-Type-Options", b"nosniff"))
        await send({"type": "http.response.start", "status": found.status.value, "headers": headers})
        return await send({"type": "http.response.body", "body": body})

    return application


def queue_arrivals(pages: Application) -> Application:
    """Students' pages take turns, so that a crowd starves neither the frames nor the teacher's page."""
    turns = {path: asyncio.Semaphore(at_once) for path, at_once in LANES.items()}

    async def application(scope: Message, receive: Receive, send: Send) -> None:
        path = next((path for path in turns if re.match(path, scope["path"])), None)
        # A request with a body could keep its turn for as long as it liked.
        if path is None or any(name in BODY_HEADERS for name, _ in scope["headers"]):
            return await pages(scope, receive, send)
        # A scan counts from now, however long its turn takes.
        scope["received_at"] = timezone.now()
        async with AsyncExitStack() as turn:
            with line.arrival_waiting():
                await turn.enter_async_context(turns[path])

            async def give_way_and_send(message: Message) -> None:
                # So could a browser that does not read its answer.
                await turn.aclose()
                await send(message)

            return await pages(scope, receive, give_way_and_send)

    return application
