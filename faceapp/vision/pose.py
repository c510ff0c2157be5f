"""Which way a head points, from the depth that the mesh gives its landmarks."""

import math
from dataclasses import dataclass

import numpy as np

from faceapp.vision.geometry import Floats

# Mirror pairs on bone, which no expression moves: the eyes' corners, temples, cheekbones and brow.
LEFT = [33, 133, 127, 234, 116, 54]
RIGHT = [263, 362, 356, 454, 345, 284]
FOREHEAD, CHIN = 10, 152

# The mesh flattens a turned head.
YAW_GAIN = 1.11


@dataclass(frozen=True)
class Pose:
    """Degrees. Yaw is positive towards the picture's left, pitch upwards, and roll clockwise."""

    yaw: float
    pitch: float
    roll: float


def head_pose(points: Floats) -> Pose:
    """The pose of a 468 x 3 mesh. Yaw and pitch are the head's own, so leaning it changes neither."""
    across = (points[RIGHT] - points[LEFT]).sum(axis=0)
    across /= np.linalg.norm(across)
    down = points[CHIN] - points[FOREHEAD]
    down -= (down @ across) * across
    down /= np.linalg.norm(down)
    flat = math.hypot(across[0], across[1])
    return Pose(
        yaw=YAW_GAIN * math.degrees(math.atan2(-across[2], flat)),
        pitch=math.degrees(math.atan2(-down[2], across[0] * down[1] - across[1] * down[0])),
        roll=math.degrees(math.atan2(across[1], across[0])),
    )
