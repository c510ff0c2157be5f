"""A file for what a restore must not undo: erasures and guardians' objections.

It names an account by its random UUID. A numeric id would not do: after a restore, somebody else gets it.
"""

import os
from pathlib import Path

from django.conf import settings


def path() -> Path:
    return Path(settings.DATA_DIR) / "erased-accounts.txt"


def text() -> str:
    return path().read_text(errors="replace") if path().exists() else ""


def append(lines: list[str]) -> None:
    path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(path(), "a", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        # The leading break keeps these apart from a line that a crash cut short.
        file.write("".join(f"\n{line}" for line in lines))
        file.flush()
        os.fsync(file.fileno())
