"""As much of a browser as the server can notice: cookies, assets, sockets, and the network between."""

import asyncio
import math
import re
import ssl
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import httpx
from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException
from websockets.typing import Origin

PATIENCE_SECONDS = 60
BREAKS = (httpx.HTTPError, WebSocketException, OSError)

_ASSET = re.compile(r'(?:src|href)="(/static/[^"]+)"')
_IMPORT = re.compile(r'from "\./([^"]+)"')
# Never used on loopback, but each client would otherwise load the certificates.
_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


@dataclass(frozen=True)
class Link:
    bits_a_second: float = math.inf
    round_trip_seconds: float = 0

    async def carry(self, size: int = 0) -> None:
        """Wait as long as this many bytes take to go one way."""
        if seconds := self.round_trip_seconds / 2 + 8 * size / self.bits_a_second:
            await asyncio.sleep(seconds)


SLOW = Link(1e6, 0.3)


class Browser:
    """It starts with an empty cache."""

    def __init__(self, site: str, cookies: Mapping[str, str], link: Link) -> None:
        self.site, self.link = site, link
        self._cached: set[str] = set()
        self._http = httpx.AsyncClient(
            base_url=site,
            cookies=dict(cookies),
            follow_redirects=True,
            timeout=PATIENCE_SECONDS,
            event_hooks={"response": [self._cross_link]},
            trust_env=False,
            verify=_TLS,
        )

    async def fetch(self, path: str, method: str = "GET", **options: Any) -> httpx.Response:
        return (await self._http.request(method, path, **options)).raise_for_status()

    async def visit(self, path: str) -> httpx.Response:
        return await self._with_assets(await self.fetch(path))

    async def submit(self, path: str, **fields: str) -> httpx.Response:
        form = fields | {"csrfmiddlewaretoken": self._http.cookies["csrftoken"]}
        return await self._with_assets(await self.fetch(path, "POST", data=form))

    def socket(self, path: str) -> connect:
        cookies = "; ".join(f"{cookie.name}={cookie.value}" for cookie in self._http.cookies.jar)
        return connect(
            self.site.replace("http", "ws", 1) + path,
            origin=Origin(self.site),
            additional_headers={"Cookie": cookies},
            compression=None,
            ping_interval=None,
            proxy=None,
        )

    async def close(self) -> None:
        await self._http.aclose()

    async def _with_assets(self, page: httpx.Response) -> httpx.Response:
        assets = _ASSET.findall(page.text)
        for path in assets:
            if path not in self._cached:
                self._cached.add(path)
                asset = await self.fetch(path)
                assets += [f"/static/js/{name}" for name in _IMPORT.findall(asset.text)]
        return page

    async def _cross_link(self, response: httpx.Response) -> None:
        await self.link.carry()
        await self.link.carry(int(response.headers.get("Content-Length", 0)))


def attribute(page: httpx.Response, name: str) -> str:
    """The first value of a `data-` attribute, or nothing."""
    found = re.search(f'data-{name}="([^"]*)"', page.text)
    return found[1] if found else ""
