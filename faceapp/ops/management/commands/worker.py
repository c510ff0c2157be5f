from argparse import ArgumentParser
from contextlib import ExitStack
from typing import Any

from django.core.management import BaseCommand

from faceapp import environment
from faceapp.ops import health, logs, roles, stack, startup, weights


class Command(BaseCommand):
    help = "Add face workers to a site, from this or any other machine."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--processes",
            type=int,
            default=environment.WORKERS,
            help="each uses one core (default: %(default)s)",
        )
        parser.add_argument(
            "--bare", action="store_true", help="be one worker, with no download or supervisor"
        )

    def handle(self, *, processes: int, bare: bool, **options: Any) -> None:
        weights.chosen_pack()
        if bare:
            roles.worker()
            return
        logs.configure("worker")
        with stack.until_stopped(), ExitStack() as running:
            health.require_database()
            shortage = startup.fetch_weights()
            workers = [running.enter_context(stack.worker()) for _ in range(max(processes, 1))]
            startup.say(f"Running face workers: {len(workers)}.\n{shortage}Press Ctrl-C to stop.")
            stack.keep_alive(workers)
