"""Resampling pictures without the aliasing that would change what the models see."""

import cv2
import numpy as np

from faceapp.vision.geometry import Floats, Image


def rescale(image: Image, scale: float) -> Image:
    height, width = image.shape[:2]
    size = max(1, round(width * scale)), max(1, round(height * scale))
    # Halving averages every pixel, at a fraction of the cost of area resampling by an arbitrary factor.
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = np.asarray(cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2)), np.uint8)
    return image if image.shape[1::-1] == size else np.asarray(cv2.resize(image, size), np.uint8)


def similarity(source: Floats, target: Floats) -> Floats:
    """The 2 x 3 matrix of the rotation, scale and shift that best carry n x 2 points onto others."""
    start, end = source @ [1, 1j], target @ [1, 1j]
    centred = start - start.mean()
    turn = np.vdot(centred, end - end.mean()) / max(np.vdot(centred, centred).real, 1e-9)
    shift = end.mean() - turn * start.mean()
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]], np.float32)


def crop(image: Image, matrix: Floats, side: int) -> Image:
    """The side x side square into which a 2 x 3 matrix maps the picture. Beyond its edges lies black."""
    scale = float(np.hypot(matrix[0, 0], matrix[1, 0]))
    if 0 < scale < 0.5:
        image, matrix = _shrink_first(image, matrix, side, scale)
    return np.asarray(cv2.warpAffine(image, matrix, (side, side)), np.uint8)


def _shrink_first(image: Image, matrix: Floats, side: int, scale: float) -> tuple[Image, Floats]:
    """Average down the part that the crop needs, because a warp reads only four pixels for each it writes."""
    corners = np.array([[0, 0, 1], [side, 0, 1], [0, side, 1], [side, side, 1]])
    reach = corners @ np.asarray(cv2.invertAffineTransform(matrix)).T
    step = int(1 / scale)
    left, top = np.maximum(reach.min(axis=0) - step, 0).astype(int)
    right, bottom = np.clip(reach.max(axis=0) + 2 * step, 0, image.shape[1::-1]).astype(int)
    columns, rows = (right - left) // step, (bottom - top) // step
    if columns < 1 or rows < 1:
        return image, matrix
    part = image[top : top + rows * step, left : left + columns * step]
    small = cv2.resize(part, (columns, rows), interpolation=cv2.INTER_AREA)
    middle = (step - 1) / 2
    back = np.array([[step, 0, left + middle], [0, step, top + middle], [0, 0, 1]], np.float32)
    return np.asarray(small, np.uint8), matrix @ back


def rgb(image: Image) -> Image:
    return np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2RGB), np.uint8)
