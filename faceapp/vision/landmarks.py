"""The face mesh: 468 landmarks with depth, fitted to a detection or followed from the last frame."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from faceapp.vision import warping
from faceapp.vision.geometry import Box, Floats, Image, Region
from faceapp.vision.networks.runtime import Runtime
from faceapp.vision.pose import Pose, head_pose

SIDE = 192
CONTEXT = 1.5
MIN_PRESENCE = 0.5


@dataclass(frozen=True, eq=False)
class Mesh:
    points: Floats
    """468 x 3 in the picture's pixels, numbered as in MediaPipe. Depth grows away from the camera."""
    presence: float
    """From 0 to 1: how sure the model is that it saw a face."""

    @property
    def found(self) -> bool:
        return self.presence >= MIN_PRESENCE

    @cached_property
    def five_points(self) -> Floats:
        """5 x 2, in the order of `Detection.points`."""
        flat = self.points[:, :2]
        return (flat[[33, 362, 1, 61, 291]] + flat[[133, 263, 1, 61, 291]]) / np.float32(2)

    @cached_property
    def pose(self) -> Pose:
        return head_pose(self.points)

    @cached_property
    def box(self) -> Box:
        x, y = self.points[:, 0], self.points[:, 1]
        return Box(float(x.min()), float(y.min()), float(np.ptp(x)), float(np.ptp(y)))

    @property
    def region(self) -> Region:
        """Where to look for this face in the next frame."""
        return Region(*self.box.centre, self.box.size, self.pose.roll)


class MeshFitter:
    def __init__(self, runtime: Runtime, file: Path) -> None:
        self._model = runtime.load(file, scale=1 / 255)

    def __call__(self, image: Image, region: Region) -> Mesh:
        """The best mesh for `region`. Its `presence` says whether a face is there at all."""
        scale = SIDE / (CONTEXT * max(region.size, 1))
        matrix = np.asarray(cv2.getRotationMatrix2D((region.x, region.y), region.roll, scale), np.float32)
        matrix[:, 2] += (SIDE / 2 - region.x, SIDE / 2 - region.y)
        coordinates, logit = self._model(warping.rgb(warping.crop(image, matrix, SIDE)))
        presence = (1 + math.tanh(logit.item() / 2)) / 2
        points = coordinates.reshape(-1, 3)
        back = np.asarray(cv2.invertAffineTransform(matrix), np.float32)
        return Mesh(
            np.column_stack([points[:, :2] @ back[:, :2].T + back[:, 2], points[:, 2] / scale]), presence
        )
