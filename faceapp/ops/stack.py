"""A whole site on one machine: its servers and processes, kept alive until a signal stops them."""

import errno
import logging
import signal
import socket
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import NoReturn

from faceapp import environment
from faceapp.ops.embedded import servers
from faceapp.ops.embedded.folder import claim
from faceapp.ops.errors import SetupError
from faceapp.ops.processes import Child

log = logging.getLogger(__name__)

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def adsum(*arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", "faceapp", *arguments]


def web(host: str, port: int, env: Mapping[str, str] | None = None) -> Child:
    return Child("web", adsum("web"), is_ready=partial(_listens, host, port), options={"env": env})


def worker(env: Mapping[str, str] | None = None) -> Child:
    return Child("worker", adsum("worker", "--bare"), options={"env": env})


def scheduler() -> Child:
    return Child("scheduler", adsum("scheduler"))


@contextmanager
def embedded_servers() -> Iterator[list[Child]]:
    """Run those of PostgreSQL and Valkey that the operator has not supplied."""
    wanted = {servers.postgres: environment.EMBEDDED_DATABASE, servers.valkey: environment.EMBEDDED_BROKER}
    starters = [start for start, is_wanted in wanted.items() if is_wanted]
    with ExitStack() as running:
        if starters:
            folder = running.enter_context(claim(environment.DATA_DIR))
        yield [running.enter_context(start(folder)) for start in starters]


def keep_alive(children: list[Child]) -> NoReturn:
    while True:
        time.sleep(1)
        for child in children:
            if not child.is_running:
                log.error(
                    "%s ended with status %s and is being restarted", child.name, child.process.returncode
                )
                child.kill()
                child.start()


@contextmanager
def until_stopped() -> Iterator[None]:
    """Leave the block quietly on Ctrl-C or SIGTERM. A second signal does not interrupt the clearing up."""

    def stop(*_: object) -> NoReturn:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in STOP_SIGNALS:
        signal.signal(number, stop)
    with suppress(KeyboardInterrupt):
        yield


def require_free_port(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SetupError(
                f"Port {port} is in use. Stop the program that has it, or set ADSUM_PORT."
            ) from error
        raise SetupError(f"Cannot listen on {host} port {port}: {error.strerror}.") from error


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _listens(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), timeout=1).close()
    except OSError:
        return False
    return True
