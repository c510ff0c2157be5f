"""Naming the faces in a video or a camera: liveness first, then a vote over each face's last frames."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from statistics import fmean
from time import perf_counter
from typing import Any

import cv2
import numpy as np
import PIL.Image

from faceapp.evaluation import annotation, looking, terminal
from faceapp.vision import warping
from faceapp.vision.detection import Search
from faceapp.vision.geometry import Box, Image, Vector
from faceapp.vision.identification import VOTE_FRAMES, Identifier, Match, vote
from faceapp.vision.liveness import passive
from faceapp.vision.pictures import MAX_PHOTO_PIXELS, PictureError
from faceapp.vision.pipeline import Face, Pipeline

Look = Callable[[Image], list[dict[str, Any]]]

SUFFIXES = {
    ".3gp",
    ".avi",
    ".m4v",
    ".mjpeg",
    ".mkv",
    ".mov",
    ".mp4",
    ".mpeg",
    ".mpg",
    ".ogv",
    ".webm",
    ".wmv",
}
LOOKS_PER_SECOND = 8
SEARCH_SIDE = 640
SAME_PLACE = 0.3


def moves(path: Path) -> bool:
    """Whether this is a video or a camera, and not a photo."""
    if is_camera(path):
        return True
    if path.suffix.lower() != ".gif":
        return path.suffix.lower() in SUFFIXES
    try:
        with PIL.Image.open(path, formats=["GIF"]) as picture:
            return bool(getattr(picture, "is_animated", False))
    except (OSError, PIL.Image.DecompressionBombError):
        return False  # Reading it as a photo gives the cause.


def is_camera(path: Path) -> bool:
    return str(path).isdecimal() and len(str(path)) < 4 and not path.exists()


@dataclass(eq=False)
class Track:
    box: Box
    vector: Vector | None = None
    live_scores: deque[float] = field(default_factory=lambda: deque(maxlen=VOTE_FRAMES))
    matches: deque[Match[str]] = field(default_factory=lambda: deque(maxlen=VOTE_FRAMES))


class Watcher:
    def __init__(self, pipeline: Pipeline, identifier: Identifier[str], search: Search) -> None:
        self._pipeline, self._identifier, self._search = pipeline, identifier, search
        self._tracks: list[Track] = []

    def look(self, frame: Image) -> list[dict[str, Any]]:
        scale = min(1, SEARCH_SIDE / max(frame.shape)) if self._search is Search.PHOTO else 1
        earlier, self._tracks = self._tracks, []
        faces = []
        for found in self._pipeline.detect(warping.rescale(frame, scale), self._search):
            face = self._pipeline.face_in_photo(frame, found.scaled(1 / scale))
            track = next(
                (track for track in earlier if track.box.iou(face.box) > SAME_PLACE), Track(face.box)
            )
            earlier = [other for other in earlier if other is not track]
            self._tracks.append(track)
            faces.append({"box": looking.pixels(face.box, frame), **self._judge(face, track)})
        return faces

    def _judge(self, face: Face, track: Track) -> dict[str, Any]:
        track.box = face.box
        track.live_scores.append(self._pipeline.passive.score(face.image, face.box))
        live_score = fmean(track.live_scores)
        liveness = {"live_score": round(live_score, 4), "live": live_score >= passive.THRESHOLD}
        if not liveness["live"]:
            track.matches.clear()
            return {"name": None, "score": 0.0, "outcome": "fake", **liveness}
        if max(face.box[2:]) >= looking.MIN_NAMED_SIZE:
            vector = self._pipeline.embed(face.crop)
            # After a cut, somebody else may be in the same place, and must not inherit the votes.
            if track.vector is not None and vector @ track.vector < self._pipeline.pack.thresholds.photo:
                track.matches.clear()
            track.vector = vector
            track.matches.append(self._identifier.identify(vector))
        return {**looking.verdict(vote(list(track.matches))), **liveness}


def watch(source: Path, look: Look, copy: Path | None = None) -> Iterator[dict[str, Any]]:
    """One line for each frame that is looked at. `copy` gets every frame, annotated."""
    try:
        yield from _watch(source, look, copy)
    except PictureError as error:
        terminal.warn(f"{source}: {error}")
        yield looking.failure(source, error)


def _watch(source: Path, look: Look, copy: Path | None) -> Iterator[dict[str, Any]]:
    capture = _open(source)
    rate = capture.get(cv2.CAP_PROP_FPS)
    rate = rate if 0 < rate <= 240 else 25
    step = max(1, round(rate / LOOKS_PER_SECOND))
    total = int(capture.get(cv2.CAP_PROP_FRAME_COUNT))
    writer = None
    try:
        with closing(terminal.track(_frames(capture), "Watching", total if total > 0 else None)) as frames:
            for index, frame in enumerate(frames):
                if index % step == 0:
                    start = perf_counter()
                    faces = look(frame)
                    speed = 1 / (perf_counter() - start)
                    yield {
                        "path": str(source),
                        "frame": index,
                        "seconds": round(index / rate, 2),
                        "faces": faces,
                    }
                if copy:
                    writer = writer or _writer(copy, rate, frame)
                    writer.write(
                        cv2.cvtColor(np.asarray(annotation.draw(frame, faces, speed)), cv2.COLOR_RGB2BGR)
                    )
    finally:
        capture.release()
        if writer:
            writer.release()


def _open(source: Path) -> cv2.VideoCapture:
    # Both would print their own account of a failure, beside ours.
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    if is_camera(source):
        capture, failure = cv2.VideoCapture(int(str(source))), "There is no such camera, or it is in use."
    else:
        capture, failure = (
            cv2.VideoCapture(_name(source), cv2.CAP_FFMPEG),
            "The file is not a readable video.",
        )
    if not capture.isOpened():
        raise PictureError(failure)
    if capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT) > MAX_PHOTO_PIXELS:
        raise PictureError(f"Each frame has more than {MAX_PHOTO_PIXELS / 1e6:.0f} megapixels.")
    return capture


def _frames(capture: cv2.VideoCapture) -> Iterator[Image]:
    for index in count():
        more, frame = capture.read()
        if not more and index == 0:
            raise PictureError("The video has no frame that can be read.")
        if not more:
            return
        yield np.asarray(frame, np.uint8)


def _writer(copy: Path, rate: float, frame: Image) -> cv2.VideoWriter:
    writer = cv2.VideoWriter(_name(copy), cv2.VideoWriter.fourcc(*"mp4v"), rate, frame.shape[1::-1])
    if not writer.isOpened():
        raise PictureError(f"{copy} cannot be written.")
    return writer


def _name(path: Path) -> str:
    """Absolute, so that FFmpeg cannot take a file's name for a protocol."""
    name = str(path.absolute())
    if terminal.plain(name) != name:
        raise PictureError("The path is not valid text. Rename the video.")
    return name
