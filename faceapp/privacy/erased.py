"""The list of erased accounts, kept outside the database so that a restore cannot undo it.

It names an account by its random UUID. A numeric id would not do: after a restore, somebody else gets it.
"""

import os
import re
from pathlib import Path
from uuid import UUID, uuid4

from django.conf import settings

from faceapp.privacy.models import Erasure, ErasureList

_ENTRY = re.compile(r"^([0-9a-f]{32}) (anonymised|name-kept)$", re.MULTILINE)


def path() -> Path:
    return Path(settings.DATA_DIR) / "erased-accounts.txt"


def read() -> dict[UUID, bool]:
    """Each erased account, and whether its name was kept. An anonymised one never gets its name back."""
    entries: dict[UUID, bool] = {}
    for uuid, outcome in _ENTRY.findall(_text()):
        entries[UUID(uuid)] = entries.get(UUID(uuid), True) and outcome == "name-kept"
    return entries


def is_complete() -> bool:
    """Whether the file is the one that this database wrote to, and so has every later erasure."""
    known = ErasureList.objects.first()
    return known is not None and known.heading in _text()


def bring_up_to_date() -> None:
    """Add the database's erasures that the file lacks. From then on, backups know the file."""
    lines = []
    if not is_complete():
        heading = f"# Erased accounts, list {uuid4().hex}"
        ErasureList.objects.update_or_create(pk=1, defaults={"heading": heading})
        lines.append(heading)
    listed = read()
    for uuid, reason in Erasure.objects.exclude(done_at=None).values_list(
        "person__uuid", "name_kept_because"
    ):
        if listed.get(uuid) != bool(reason):
            lines.append(f"{uuid.hex} {'name-kept' if reason else 'anonymised'}")
    if lines:
        _append(lines)


def _text() -> str:
    return path().read_text(errors="replace") if path().exists() else ""


def _append(lines: list[str]) -> None:
    path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(path(), "a", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        # The leading break keeps these apart from a line that a crash cut short.
        file.write("".join(f"\n{line}" for line in lines))
        file.flush()
        os.fsync(file.fileno())
