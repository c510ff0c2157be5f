"""Chromium, with pages that fail their test on a script error or a breach of the Content-Security-Policy."""

import asyncio
import shutil

import pytest
from asgiref.sync import AsyncToSync
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from tests.support.data import need

PHONE = {"width": 390, "height": 844}
LAPTOP = {"width": 1280, "height": 800}
PATIENCE_MS = 20_000
# Chromium logs these for every 403, 404 and lost connection, which tests bring about on purpose.
NOT_SCRIPT_ERRORS = ("Failed to load resource", "WebSocket connection to")

expect.set_options(timeout=PATIENCE_MS)


def _unaware_of_playwright(function):
    """Playwright leaves its idle event loop marked as running, and `async_to_sync` refuses to work in one."""

    def call(*args, **kwargs):
        loop = asyncio._get_running_loop()
        asyncio._set_running_loop(None)
        try:
            return function(*args, **kwargs)
        finally:
            asyncio._set_running_loop(loop)

    return call


@pytest.fixture(scope="module")
def browser():
    # For one module only: while Playwright runs, its event loop keeps tests from running their own.
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    need(path, "needs Chromium on PATH")
    with sync_playwright() as playwright, pytest.MonkeyPatch.context() as patch:
        patch.setattr(AsyncToSync, "__call__", _unaware_of_playwright(AsyncToSync.__call__))
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        yield chromium
        chromium.close()


@pytest.fixture
def browser_errors():
    """What the test's pages have reported. A test that expects an error checks it here and clears it."""
    return []


@pytest.fixture
def new_page(site, browser, browser_errors):
    """Opens a page in a browser profile of its own, signed in as `user`. Options go to `new_context`."""
    contexts = []

    def on_console(message):
        if message.type == "error" and not message.text.startswith(NOT_SCRIPT_ERRORS):
            browser_errors.append(message.text)

    def on_response(response):
        if response.status == 500 or (response.status == 404 and settings.STATIC_URL in response.url):
            browser_errors.append(f"{response.status} from {response.url}")

    def open_page(user=None, **options):
        context = browser.new_context(**{"base_url": site.url, "viewport": LAPTOP} | options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", on_console)
        context.on("response", on_response)
        context.on("weberror", lambda report: browser_errors.append(str(report.error)))
        if user:
            client = Client()
            client.force_login(user)
            name = settings.SESSION_COOKIE_NAME
            context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": site.url}])
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert browser_errors == []


def assert_accessible(page):
    """Fail on any serious or critical finding of axe-core."""
    findings = [
        f"{violation['id']} at {node['target']}: {node['failureSummary']}"
        for violation in Axe().run(page).response["violations"]
        if violation["impact"] in {"serious", "critical"}
        for node in violation["nodes"]
    ]
    assert not findings, "\n".join([page.url, *findings])
