import os
from pathlib import Path
from typing import Any

from django.core.management.commands import dbshell

from faceapp.ops.embedded.programs import program


class Command(dbshell.Command):
    help = "Open psql on the school's database."

    def handle(self, **options: Any) -> None:
        # A machine that uses the embedded servers has no psql of its own.
        os.environ["PATH"] = os.pathsep.join([str(Path(program("psql")).parent), *os.get_exec_path()])
        super().handle(**options)
