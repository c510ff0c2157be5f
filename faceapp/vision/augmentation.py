"""Varied copies of an enrolment crop, for a classifier to learn from."""

from collections.abc import Iterator

import cv2
import numpy as np

from faceapp.vision.geometry import Image


def variants(crop: Image, count: int, seed: int = 0) -> Iterator[Image]:
    """Each copy is rotated, scaled and given new brightness, contrast and colour; every other is mirrored."""
    draw = np.random.default_rng(seed).uniform
    side = len(crop)
    for index in range(count):
        matrix = cv2.getRotationMatrix2D((side / 2, side / 2), draw(-8, 8), draw(0.94, 1.06))
        moved = cv2.warpAffine(crop, matrix, (side, side), borderMode=cv2.BORDER_REFLECT)
        pixels = np.asarray(moved[:, ::-1] if index % 2 else moved, np.float32)
        contrasted = pixels.mean() + (pixels - pixels.mean()) * draw(0.8, 1.2)
        yield np.clip(contrasted * draw(0.7, 1.3) * draw(0.92, 1.08, 3), 0, 255).astype(np.uint8, order="C")
