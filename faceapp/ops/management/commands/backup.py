from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from faceapp.ops import backup, schema
from faceapp.ops.errors import SetupError


class Command(BaseCommand):
    help = "Write the school's records to one file, while it runs or not. Faces and consents are left out."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "target",
            nargs="?",
            type=Path,
            help="a new file, or a folder (default: backups in the data folder)",
        )

    def handle(self, *, target: Path | None, **options: Any) -> None:
        if not schema.has_people():
            raise SetupError("The database holds no school yet, so there is nothing to back up.")
        if target is None or target.is_dir():
            target = backup.default_path(target)
        self.stdout.write(str(backup.write(target)))
