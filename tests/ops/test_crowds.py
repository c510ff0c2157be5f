import asyncio
from datetime import timedelta

import httpx
import time_machine
from django.contrib.auth.models import AnonymousUser
from django.test import AsyncRequestFactory
from django.utils import timezone

from faceapp.attendance import codes
from faceapp.checkin.views.arrival import scan
from faceapp.ops.crowds import LANES, queue_arrivals, serve_assets


async def not_found(scope, receive, send):
    await send({"type": "http.response.start", "status": 404, "headers": []})
    await send({"type": "http.response.body"})


def test_assets_are_served_and_revalidated_without_django(settings):
    async def fetch():
        transport = httpx.ASGITransport(serve_assets(not_found))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            script = await client.get("/static/js/capture.js")
            again = await client.get(script.url, headers={"If-None-Match": script.headers["ETag"]})
            return script, again, await client.get("/static/js/nothing.js")

    script, again, unknown = asyncio.run(fetch())
    assert script.content == (settings.STATICFILES_DIRS[0] / "js" / "capture.js").read_bytes()
    assert script.headers["Content-Type"].startswith("text/javascript")
    assert (again.status_code, unknown.status_code) == (304, 404)


def entered(pages, requests):
    """The paths that get into `pages`, when no browser ever reads its answer."""
    inside = []

    async def noting(scope, receive, send):
        inside.append(scope["path"])
        await pages(scope, receive, send)

    async def crowd():
        site = queue_arrivals(noting)
        scopes = [{"path": path, "headers": headers} for path, headers in requests]
        await asyncio.wait([asyncio.create_task(site(each, None, stall)) for each in scopes], timeout=0.05)
        return list(inside)

    return asyncio.run(crowd())


async def stall(*_):
    await asyncio.Event().wait()


def test_a_crowd_of_students_holds_up_neither_a_code_check_in_nor_the_teacher():
    crowd, others = ["/check-in/ticket/"] * 20, ["/s/1/token", "/check-in/", "/check-in/1/", "/lessons/1/"]
    inside = entered(stall, [(path, []) for path in crowd + others])
    assert inside == crowd[: LANES["/check-in/ticket/"]] + others


def test_a_slow_browser_keeps_nobody_from_their_turn():
    assert len(entered(not_found, [("/check-in/", [])] * 20)) == 20
    sending = [("/check-in/", [(b"content-length", b"9")])] * 20
    assert entered(stall, [*sending, ("/check-in/ticket/", [])])[-1] == "/check-in/ticket/"


def test_a_scan_that_waited_for_its_turn_keeps_its_time(lesson):
    scanned = timezone.now()
    request = AsyncRequestFactory().get("/s/")
    request.user = AnonymousUser()
    asyncio.run(queue_arrivals(not_found)(request.scope, None, lambda _: asyncio.sleep(0)))
    with time_machine.travel(scanned + timedelta(minutes=2)):
        scan(request, lesson.pk, codes.current(lesson.pk, scanned).token)
    assert lesson.tickets.get().scanned_at == request.scope["received_at"]
