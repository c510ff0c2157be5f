"""`adsum faces identify`: who is in these photos and videos."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from time import perf_counter
from typing import Any

from django.core.management import CommandError

from faceapp.evaluation import annotation, folders, gallery, looking, video
from faceapp.evaluation.workers import Workers
from faceapp.vision.detection import Search
from faceapp.vision.identification import Identifier, Match, Outcome
from faceapp.vision.pictures import PictureError, read_photo

Line = dict[str, Any]


def identify(
    workers: Workers, gallery_dir: Path, paths: Sequence[Path], search: Search, annotate: Path | None
) -> Iterator[Line]:
    """One line for each photo, and for each frame of a video that is looked at."""
    people = folders.people(gallery_dir)
    sources = find_sources(paths, annotate)
    copies = annotation.destinations(annotate, sources, list(chain(*people.values()))) if annotate else {}
    enrolled = gallery.enrol(workers, people)
    if not enrolled:
        raise CommandError(f"Nobody in {gallery_dir} could be enrolled.")
    identifier = gallery.identifier(enrolled, workers.pack.thresholds)
    for moving, group in groupby(sources, video.moves):
        if not moving:
            yield from _in_photos(workers, identifier, list(group), search, copies)
            continue
        for source in group:
            watcher = video.Watcher(workers.pipeline, identifier, search)
            yield from video.watch(source, watcher.look, copies.get(source))


def describe(lines: Iterator[Line]) -> Iterator[str]:
    """For people to read. A video gets a line only when the company changes."""
    last = None
    for line in lines:
        faces = line["faces"]
        company = line["path"], Counter(face["name"] or face["outcome"] for face in faces)
        if "error" in line or ("frame" in line and company == last):
            continue
        last = company
        unknown = sum(face["outcome"] == Outcome.UNKNOWN for face in faces)
        listed = [face for face in faces if face["outcome"] != Outcome.UNKNOWN or unknown == 1]
        parts = [*map(annotation.caption, listed), *[f"{unknown} unknown"] * (unknown > 1)]
        yield f"{place(line)}: {', '.join(parts) or 'no face'}"


def place(line: Line) -> str:
    return f"{line['path']} at {line['seconds']:.1f} s" if "frame" in line else str(line["path"])


def _in_photos(
    workers: Workers, identifier: Identifier[str], paths: list[Path], search: Search, copies: dict[Path, Path]
) -> Iterator[Line]:
    too_small: Match[str] = Match(Outcome.UNKNOWN, None, 0.0)
    start = perf_counter()
    results = workers.each(partial(looking.sightings, search=search), paths, "Identifying")
    for done, (path, sightings) in enumerate(results, 1):
        if isinstance(sightings, PictureError):
            yield looking.failure(path, sightings)
            continue
        matches = (
            too_small if seen.vector is None else identifier.identify(seen.vector) for seen in sightings
        )
        faces = [
            {"box": seen.box, **looking.verdict(match)}
            for seen, match in zip(sightings, matches, strict=True)
        ]
        if copies:
            annotation.draw(read_photo(path), faces, done / (perf_counter() - start)).save(
                copies[path], quality=90
            )
        yield {"path": str(path), "faces": faces}


def find_sources(paths: Sequence[Path], annotate: Path | None = None) -> dict[Path, Path]:
    """Each photo, video and camera, with the name that its annotated copy should have."""
    sources = {}
    for path in paths:
        if not path.is_dir():
            (source,) = [path] if video.is_camera(path) else folders.photos(path)
            sources[source] = _copy_name(source, Path(source.name))
            continue
        # Earlier copies may lie inside the folder that is searched.
        for source in folders.photos(path, skipping=annotate):
            sources[source] = _copy_name(source, source.relative_to(path))
    if not sources:
        raise CommandError(f"There are no pictures in {', '.join(map(str, paths))}.")
    return sources


def _copy_name(source: Path, name: Path) -> Path:
    suffixes = (".mp4",) if video.moves(source) else (".jpg", ".jpeg", ".png")
    return name if name.suffix.lower() in suffixes else name.with_name(name.name + suffixes[0])
