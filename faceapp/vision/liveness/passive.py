"""The passive models: two MiniFASNets that look for paper, screens and their edges in one frame."""

from pathlib import Path

import cv2
import numpy as np

from faceapp.vision import weights
from faceapp.vision.geometry import Box, Image
from faceapp.vision.networks.runtime import Runtime

THRESHOLD = 0.5
SIDE = 80
LIVE = 1
LIT = 180
MAX_GAIN = 4
# Pixels of blur for each unit of gain over 1.
SMOOTHING = 0.6
# How many times the face's size each model was trained to see.
CONTEXTS = {weights.MINIFASNET_V2: 2.7, weights.MINIFASNET_V1SE: 4.0}


class Passive:
    def __init__(self, runtime: Runtime, models_dir: Path) -> None:
        self._models = [(runtime.load(models_dir / file.name), context) for file, context in CONTEXTS.items()]

    def score(self, image: Image, box: Box) -> float:
        """From 0, a picture of a face, to 1, a live one."""
        scores = []
        for model, context in self._models:
            logits = model(_small_and_lit(_surroundings(image, box, context)))[0][0]
            odds = np.exp(logits - logits.max())
            scores.append(odds[LIVE] / odds.sum())
        return float(np.mean(scores))


def _small_and_lit(square: Image) -> Image:
    """The models take a dim picture for a fake. Brightening lifts the noise, so it is smoothed first."""
    small = _shrunk(square)
    gain = min(MAX_GAIN, LIT / max(int(np.sort(small[::4, ::4], axis=None)[-60]), 1))
    if gain <= 1:
        return small
    smooth = np.asarray(cv2.GaussianBlur(square, (0, 0), SMOOTHING * (gain - 1)), np.uint8)
    return np.asarray(cv2.convertScaleAbs(_shrunk(smooth), alpha=gain), np.uint8)


def _shrunk(square: Image) -> Image:
    # The models were trained on plain bilinear shrinking, whose aliasing is part of what they read.
    return np.asarray(cv2.resize(square, (SIDE, SIDE)), np.uint8)


def _surroundings(image: Image, box: Box, context: float) -> Image:
    """A square around the face, shrunk and shifted until it lies inside the picture."""
    height, width = image.shape[:2]
    side = max(1, min(round(box.size * context), width, height))
    left = min(max(round(box.centre[0] - side / 2), 0), width - side)
    top = min(max(round(box.centre[1] - side / 2), 0), height - side)
    return image[top : top + side, left : left + side]
