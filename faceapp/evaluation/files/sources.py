"""What the paths on the command line stand for, and where their annotated copies go."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import PIL.Image
from django.core.management import CommandError

from faceapp.evaluation import folders

VIDEO_SUFFIXES = {f".{suffix}" for suffix in "3gp avi m4v mjpeg mkv mov mp4 mpeg mpg ogv webm wmv".split()}  # noqa: SIM905


def find(paths: Sequence[Path], annotate: Path | None = None) -> dict[Path, Path]:
    """Each photo, video and camera, with the name that its annotated copy should have."""
    sources = {}
    for path in paths:
        # Earlier copies may lie inside the folder that is searched.
        for source in [path] if is_camera(path) else folders.photos(path, skipping=annotate):
            name = source.relative_to(path if path.is_dir() else path.parent)
            suffixes = (".mp4",) if moves(source) else (".jpg", ".jpeg", ".png")
            sources[source] = name if name.suffix.lower() in suffixes else Path(f"{name}{suffixes[0]}")
    if not sources:
        raise CommandError(f"There are no pictures in {', '.join(map(str, paths))}.")
    return sources


def moves(path: Path) -> bool:
    """Whether this is a video or a camera, and not a photo."""
    if path.suffix.lower() != ".gif":
        return path.suffix.lower() in VIDEO_SUFFIXES or is_camera(path)
    try:
        with PIL.Image.open(path, formats=["GIF"]) as picture:
            return bool(getattr(picture, "is_animated", False))
    except Exception:  # noqa: BLE001 (Pillow fails in many ways on a damaged GIF)
        return False  # Reading it as a photo gives the cause.


def is_camera(path: Path) -> bool:
    return str(path).isdecimal() and len(str(path)) < 4 and not path.exists()


def destinations(folder: Path, names: Mapping[Path, Path], originals: Sequence[Path]) -> dict[Path, Path]:
    """Where each source's copy goes, given the name that it wants. A name that is taken gets a number."""
    copies = {}
    uses: Counter[str] = Counter()
    for source, name in names.items():
        uses[key := str(name).casefold()] += 1
        copies[source] = folder / (name if uses[key] == 1 else name.with_stem(f"{name.stem}~{uses[key]}"))
    if {copy.resolve() for copy in copies.values()} & {path.resolve() for path in (*names, *originals)}:
        raise CommandError(f"Annotating into {folder} would overwrite the originals. Choose another folder.")
    for parent in {copy.parent for copy in copies.values()}:
        parent.mkdir(parents=True, exist_ok=True)
    return copies
