"""From a face to the unit vector that stands for it."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from faceapp.vision import warping
from faceapp.vision.geometry import Floats, Image
from faceapp.vision.networks.runtime import Runtime

Recogniser = Callable[[Image], Floats]
"""Gives the raw features of one aligned crop."""

SIDE = 112
# Where both families of recogniser were trained to find the eyes, the nose tip and the mouth's corners.
ARCFACE_POINTS = np.array(
    [[38.2946, 51.6963], [73.5318, 51.5014], [56.0252, 71.7366], [41.5493, 92.3655], [70.7299, 92.2041]],
    np.float32,
)


def align(image: Image, five_points: Floats) -> Image:
    """The face as a 112 x 112 BGR crop with its features in the standard places."""
    return warping.crop(image, warping.similarity(five_points, ARCFACE_POINTS), SIDE)


def sface(runtime: Runtime, file: Path) -> Recogniser:
    model = runtime.load(file)
    return lambda crop: model(warping.rgb(crop))[0][0]
