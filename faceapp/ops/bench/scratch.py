"""A site that exists for the length of one benchmark."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.db import connections

from faceapp import environment
from faceapp.ops import stack, startup
from faceapp.ops.processes import Child


@contextmanager
def database() -> Iterator[list[Child]]:
    """Migrated, empty servers, which this process's ORM talks to. Everything is deleted afterwards."""
    # `adsum bench` points the settings at a new folder and a free port before they load.
    if environment.DATA_DIR.exists() or not environment.DEMO:
        raise RuntimeError("A scratch site can only be started from `adsum bench`.")
    stack.interrupt_on_signals()
    try:
        with stack.embedded_servers() as servers:
            startup.prepare()
            yield servers
            connections.close_all()
    finally:
        shutil.rmtree(environment.DATA_DIR.parent, ignore_errors=True)


@contextmanager
def site(workers: int = 0) -> Iterator[list[Child]]:
    """The same, with a web process at `settings.SITE_URL` and face workers, which may still be loading."""
    with database() as servers, ExitStack() as running:
        web = running.enter_context(stack.web(environment.HOST, environment.PORT))
        face_workers = [running.enter_context(stack.worker()) for _ in range(workers)]
        web.wait_until_ready()
        yield [*servers, web, *face_workers]
