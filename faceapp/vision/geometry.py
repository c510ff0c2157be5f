"""The arrays and boxes that every stage shares. Positions are in pixels, from the picture's top left."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]
"""Height x width x 3, in BGR order."""

Floats = NDArray[np.float32]

Vector = Floats
"""An embedding of unit length. Several of them stack as rows."""


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def size(self) -> float:
        """The longer side."""
        return max(self.width, self.height)

    @property
    def area(self) -> float:
        return self.width * self.height

    def iou(self, other: "Box") -> float:
        """The shared area as a share of the area that either box covers."""
        width = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        height = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        if width <= 0 or height <= 0:
            return 0.0
        return width * height / (self.area + other.area - width * height)


class Region(NamedTuple):
    """Where a face lies: its centre, the longer side of its box, and its clockwise lean in degrees.

    Four plain numbers, so that one frame's region can travel to whichever worker takes the next.
    """

    x: float
    y: float
    size: float
    roll: float


def unit(vectors: Floats) -> Vector:
    """Scale a vector, or each row, to length one."""
    length = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(length, 1e-12), dtype=np.float32)
