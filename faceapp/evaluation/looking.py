"""The jobs that the commands run on one photo. No result holds a whole picture, so they travel cheaply."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from faceapp.vision import detection
from faceapp.vision.detection import Search
from faceapp.vision.geometry import Box, Image, Vector
from faceapp.vision.identification import Match
from faceapp.vision.pipeline import Face, Pipeline
from faceapp.vision.templates import Sample

MIN_NAMED_SIZE = 20
MAX_COMPANIONS = 7


@dataclass(frozen=True, eq=False)
class Sighting:
    box: list[int]
    vector: Vector | None
    """None for a face too small to be named."""


def pixels(box: Box, image: Image) -> list[int]:
    """x, y, width and height, whole and inside the picture."""
    height, width = image.shape[:2]
    left, right = (min(max(round(x), 0), width) for x in (box.x, box.x + box.width))
    top, bottom = (min(max(round(y), 0), height) for y in (box.y, box.y + box.height))
    return [left, top, right - left, bottom - top]


def verdict(match: Match[str]) -> dict[str, Any]:
    return {"name": match.person, "score": round(match.score, 4), "outcome": match.outcome}


def failure(path: Path, cause: object) -> dict[str, Any]:
    return {"path": str(path), "faces": [], "error": str(cause)}


def prominent(pipeline: Pipeline, image: Image, count: int) -> list[Face]:
    found = detection.by_prominence(pipeline.detect(image, Search.PHOTO), image)
    return [pipeline.face_in_photo(image, one) for one in found[:count]]


def subject(pipeline: Pipeline, image: Image) -> Face | None:
    return next(iter(prominent(pipeline, image, 1)), None)


def samples(pipeline: Pipeline, image: Image, count: int = 1 + MAX_COMPANIONS) -> list[Sample]:
    """The subject of a portrait, then whoever else is in it."""
    faces = [face for face in prominent(pipeline, image, count) if max(face.box[2:]) >= MIN_NAMED_SIZE]
    return [Sample(pipeline.embed_still(face), face.quality.score) for face in faces]


def sightings(pipeline: Pipeline, image: Image, search: Search) -> list[Sighting]:
    return [
        Sighting(
            pixels(found.box, image),
            pipeline.embed_still(pipeline.face_in_photo(image, found))
            if max(found.box[2:]) >= MIN_NAMED_SIZE
            else None,
        )
        for found in pipeline.detect(image, search)
    ]
