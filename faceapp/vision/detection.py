"""Finding faces: one network, run at the scales that suit the picture."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from faceapp.vision import warping
from faceapp.vision.geometry import Box, Floats, Image, Region
from faceapp.vision.networks.runtime import Runtime

Scanner = Callable[[Image, float], Floats]
"""Gives the candidates over a score in a picture whose sides are multiples of 32.

Each row holds x, y, width, height, score, and five points.
"""

STRIDES = (8, 16, 32)
MIN_SIZE = 7
# Neither a person nor the recogniser can tell who a smaller face is.
MIN_NAMED_SIZE = 20
MIN_COARSE_SIZE = 24
# A real face scores lower the fewer pixels it has, so the score that it needs falls with its size.
SCORE_SIZES, MIN_SCORES = (16, 24), (0.5, 0.62)
CLOSE_UP_SIDE = 160
PHOTO_SIDE = 1024
TILE = 1024
TILE_OVERLAP = 128
MAX_SEARCH_PIXELS = 10e6


class Search(Enum):
    FRAME = auto()
    """Someone in front of a webcam: faces over about a twelfth of the frame's width."""
    PHOTO = auto()
    """A portrait, a tight crop or a small group."""
    SMALL_FACES = auto()
    """A class or a crowd, down to faces of about 8 pixels."""


@dataclass(frozen=True, eq=False)
class Detection:
    box: Box
    score: float
    points: Floats
    """5 x 2: the eyes, the nose tip and the mouth's corners, each pair from the picture's left."""

    @property
    def region(self) -> Region:
        across, down = self.points[1] - self.points[0]
        return Region(*self.box.centre, self.box.size, math.degrees(math.atan2(down, across)))

    def scaled(self, factor: float) -> "Detection":
        return Detection(
            Box(*(side * factor for side in self.box)), self.score, self.points * np.float32(factor)
        )


class YuNet:
    def __init__(self, runtime: Runtime, file: Path) -> None:
        self._model = runtime.load(file, any_size=True)

    def __call__(self, image: Image, min_score: float) -> Floats:
        outputs = [output[0] for output in self._model(image)]
        kind, presence, boxes, points = (np.concatenate(outputs[i : i + 3]) for i in range(0, 12, 3))
        scores = np.sqrt(kind * presence)
        found = scores[:, 0] >= min_score
        cells, strides = np.hsplit(_anchors(*image.shape[:2])[found], [2])
        sizes = np.exp(boxes[found, 2:]) * strides
        corners = (cells + boxes[found, :2]) * strides - sizes / 2
        return np.hstack([corners, sizes, scores[found], (np.tile(cells, 5) + points[found]) * strides])


@lru_cache(maxsize=16)
def _anchors(height: int, width: int) -> Floats:
    """The column, row and stride of each of YuNet's outputs."""
    levels = []
    for stride in STRIDES:
        rows, columns = np.indices((height // stride, width // stride)).reshape(2, -1)
        levels.append(np.column_stack([columns, rows, np.full_like(rows, stride)]))
    return np.concatenate(levels).astype(np.float32)


def detect(scan: Scanner, image: Image, search: Search) -> list[Detection]:
    """Every face in the picture, largest first."""
    passes: list[Floats] = []
    for scale, border in _levels(image, search):
        rows = _scan_at(scan, image, scale, border)
        sizes = rows[:, 2:4].max(axis=1)
        # A finer level has judged the small faces. Shrunk further, two neighbours can pass for one face.
        smallest = MIN_COARSE_SIZE / scale if passes else MIN_SIZE
        passes.append(rows[(sizes >= smallest) & (rows[:, 4] >= np.interp(sizes, SCORE_SIZES, MIN_SCORES))])
    rows = np.concatenate(passes)
    kept = cv2.dnn.NMSBoxes(rows[:, :4].tolist(), rows[:, 4].tolist(), 0, 0.3)
    faces = [
        Detection(Box(*row[:4].tolist()), float(row[4]), row[5:].reshape(5, 2)) for row in rows[list(kept)]
    ]
    return sorted(faces, key=lambda face: -face.box.area)


def by_prominence(faces: list[Detection], image: Image) -> list[Detection]:
    """First comes the face that a portrait is of: large, near the middle, and clearly a face."""
    height, width = image.shape[:2]

    def prominence(face: Detection) -> float:
        off_centre = math.dist(face.box.centre, (width / 2, height / 2)) / max(height, width)
        return face.score * math.sqrt(face.box.area) * math.exp(-8 * off_centre**2)

    return sorted(faces, key=prominence, reverse=True)


def _levels(image: Image, search: Search) -> Iterator[tuple[float, int]]:
    """The scale of each pass, finest first, and the border that it adds."""
    height, width = image.shape[:2]
    longest = max(height, width)
    if search is Search.FRAME:
        yield CLOSE_UP_SIDE / longest, 0
        return
    if search is Search.PHOTO:
        scale = min(1.0, PHOTO_SIDE / longest)
    else:
        scale = min(2.0, math.sqrt(MAX_SEARCH_PIXELS / (height * width)))
    while scale * longest > CLOSE_UP_SIDE * 1.25:
        yield scale, 0
        scale /= 2
    # The border lets the network see a face that fills the picture.
    yield CLOSE_UP_SIDE / longest, 32


def _scan_at(scan: Scanner, image: Image, scale: float, border: int) -> Floats:
    """Candidates at one scale, in the picture's own pixels. Tiles keep the network's memory bounded."""
    scaled = warping.rescale(image, scale)
    height, width = scaled.shape[:2]
    found = []
    for top, bottom in _spans(height):
        for left, right in _spans(width):
            tile = scaled[top:bottom, left:right]
            below, beside = (border + -side % 32 for side in tile.shape[:2])
            padded = cv2.copyMakeBorder(tile, border, below, border, beside, cv2.BORDER_CONSTANT)
            rows = scan(np.asarray(padded, np.uint8), min(MIN_SCORES))
            rows[:, :2] += (left - border, top - border)
            rows[:, 5:] += (left - border, top - border) * 5
            found.append(rows[_whole(rows, 0, left, right, width) & _whole(rows, 1, top, bottom, height)])
    across, down = image.shape[1] / width, image.shape[0] / height
    factors = [across, down] * 2 + [1] + [across, down] * 5
    return np.asarray(np.concatenate(found) * factors, np.float32)


def _spans(length: int) -> list[tuple[int, int]]:
    count = max(1, math.ceil((length - TILE_OVERLAP) / (TILE - TILE_OVERLAP)))
    step = math.ceil((length - TILE_OVERLAP) / count / 32) * 32
    return [(i * step, length if i == count - 1 else (i + 1) * step + TILE_OVERLAP) for i in range(count)]


def _whole(rows: Floats, axis: int, start: int, end: int, length: int) -> np.ndarray:
    """Which faces no inner edge of their tile cuts. A neighbouring tile or a smaller scale sees the rest."""
    near, far = rows[:, axis], rows[:, axis] + rows[:, axis + 2]
    return np.asarray(((near > start + 4) | (start == 0)) & ((far < end - 4) | (end == length)))
