"""Finding pictures in folders as people keep them, among stray and hidden files."""

import re
from collections.abc import Iterator
from pathlib import Path

from django.core.management import CommandError

from faceapp.evaluation import terminal
from faceapp.vision.pictures import PHOTO_SUFFIXES

# What file managers and archivers leave behind, often with a picture's own suffix.
LITTER = (".", "__MACOSX", "@eaDir")


def photos(path: Path, skipping: Path | None = None) -> list[Path]:
    """`path` itself if it is a file, or else every picture under it, with 2 sorted before 10."""
    if not path.exists():
        raise CommandError(f"{path} does not exist.")
    skipped = frozenset([skipping.resolve()] if skipping else []) - {path.resolve()}
    return list(_walk(path, skipped)) if path.is_dir() else [path]


def people(folder: Path) -> dict[str, list[Path]]:
    """The pictures in each sub-folder that has any, by its name."""
    if not folder.is_dir():
        raise CommandError(f"{folder} is not a folder.")
    found = {entry.name: photos(entry) for entry in sorted(_entries(folder)) if entry.is_dir()}
    if not any(found.values()):
        raise CommandError(f"{folder} needs one sub-folder of photos for each person, and has none.")
    for name in (name for name, pictures in found.items() if not pictures):
        terminal.warn(f"{name} is left out: their folder has no pictures.")
    return {name: pictures for name, pictures in found.items() if pictures}


def _walk(folder: Path, skipped: frozenset[Path]) -> Iterator[Path]:
    real = folder.resolve()
    if real in skipped:
        return
    for entry in sorted(_entries(folder), key=_natural):
        if entry.is_dir():
            yield from _walk(entry, skipped | {real})  # A link may lead back up the tree.
        elif entry.suffix.lower() in PHOTO_SUFFIXES and (entry.is_file() or not entry.exists()):
            yield entry


def _entries(folder: Path) -> list[Path]:
    try:
        return [entry for entry in folder.iterdir() if not entry.name.startswith(LITTER)]
    except OSError as error:
        terminal.warn(f"{folder}: The folder cannot be read: {error.strerror}.")
        return []


def _natural(path: Path) -> str:
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), path.name)
