"""What has to be true before a site takes its first request."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from django.conf import settings
from django.db import connection

from faceapp import environment
from faceapp.accounts.services import links
from faceapp.checkin import availability
from faceapp.ops import backup, health, logs, ports, schema, stack, weights
from faceapp.ops.embedded.folder import create
from faceapp.ops.processes import Child
from faceapp.privacy import erased
from faceapp.vision.weights import WeightsError

WORKER_SECONDS = 20


def say(text: str = "") -> None:
    sys.stdout.write(f"{text}\n")
    sys.stdout.flush()


def run_site(welcome: Callable[[], str]) -> None:
    """Run everything until Ctrl-C or SIGTERM. `welcome` is called once the database is ready."""
    os.umask(0o077)
    logs.configure("serve")
    with stack.until_stopped(), ExitStack() as running:
        ports.require_free(environment.HOST, environment.PORT)
        servers = running.enter_context(stack.embedded_servers())
        prepare()
        web = running.enter_context(stack.web(environment.HOST, environment.PORT))
        # A worker waits by itself for weights that are still to come.
        workers = [running.enter_context(stack.worker()) for _ in range(environment.WORKERS)]
        greeting = welcome()
        connection.close()
        shortage = fetch_weights()
        web.wait_until_ready()
        if not shortage:
            _wait_for_a_worker(workers[0])
        say(f"\n{greeting}\n{shortage}\nPress Ctrl-C to stop.")
        scheduler = running.enter_context(stack.scheduler())
        stack.keep_alive([*servers, web, *workers, scheduler])


def _wait_for_a_worker(worker: Child) -> None:
    """So that whoever follows the greeting finds face check-in ready. The site starts either way."""
    deadline = time.monotonic() + WORKER_SECONDS
    while worker.is_running and time.monotonic() < deadline:
        faces = availability.current()
        if faces.workers or not faces.broker:
            return
        time.sleep(0.1)


def welcome_to_school() -> str:
    greeting = f"Adsum is running at {settings.SITE_URL}, with its data in {settings.DATA_DIR}"
    return "\n\n".join(filter(None, [greeting, set_up_invitation()]))


def set_up_invitation() -> str:
    link = links.first_administrator_link()
    return f"Open this link to create the administrator. It works once:\n\n  {link}" if link else ""


def prepare() -> None:
    weights.chosen_pack()
    health.require_database()
    keep_choices()
    schema.upgrade(before=_back_up)
    # Now, since the backup before a later upgrade cannot use the models.
    erased.bring_up_to_date()


def _back_up() -> None:
    say(f"Backed up to {backup.write(backup.default_path())} before upgrading the database.")


def keep_choices() -> None:
    """Write down the key and the pack, so that neither changes unless the operator says so."""
    create(settings.DATA_DIR)
    if environment.KEY_IS_NEW and not environment.SECRET_KEY_FILE.exists():
        _write(environment.SECRET_KEY_FILE, settings.SECRET_KEY)
    pack = Path(settings.PACK).expanduser()
    _write(environment.PACK_FILE, str(pack.resolve()) if os.sep in settings.PACK else settings.PACK)


def _write(file: Path, text: str) -> None:
    draft = file.with_suffix(f".{os.getpid()}")
    draft.touch(mode=0o600)
    draft.write_text(text)
    draft.replace(file)


def fetch_weights() -> str:
    """Fetch what is missing. Returns what to tell the operator if that fails, for the site works without."""
    pack = weights.chosen_pack()
    try:
        weights.fetch(pack)
    except WeightsError as error:
        return (
            f"\nFace check-in is unavailable; room codes and marking by hand work. {error}\n"
            f"{weights.how_to_supply(pack)}\n"
        )
    return ""
