"""From the data's pictures to the frames that a browser would send, through cameras good and bad."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from faceapp.vision import pictures, warping
from faceapp.vision.geometry import Image
from faceapp.vision.liveness.observation import FRAME_SIDE, JPEG_QUALITY

CLASSMATE_SCALE = 0.45


@dataclass(frozen=True)
class Camera:
    zoom: float = 1
    roll: float = 0
    light: float = 1
    noise: float = 0
    """In grey levels."""
    blur: float = 0
    """In pixels."""
    quality: int = JPEG_QUALITY
    side: int | None = None
    """The sensor's longer side, when it is not the picture's."""
    classmate: Path | None = None
    """A picture of somebody who stands in the background."""

    def frame(self, image: Image) -> bytes:
        if self.side:
            image = warping.rescale(image, self.side / max(image.shape))
        image = warping.rescale(image, min(1, FRAME_SIDE / max(image.shape)))
        height, width = image.shape[:2]
        if self.zoom != 1 or self.roll:
            matrix = cv2.getRotationMatrix2D((width / 2, height / 2), self.roll, self.zoom)
            image = np.asarray(
                cv2.warpAffine(image, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)
            )
        if self.classmate:
            image = beside(image, read(self.classmate), CLASSMATE_SCALE)
        if self.blur:
            image = np.asarray(cv2.GaussianBlur(image, (0, 0), self.blur))
        if self.noise or self.light != 1:
            grain = np.random.default_rng(image[::8, ::8].sum()).normal(0, self.noise, (height, width, 1))
            image = (image * self.light + grain).clip(0, 255).astype(np.uint8)
        return pictures.encode_jpeg(image, self.quality)


PLAIN = Camera()

read: Callable[[Path], Image] = lru_cache(maxsize=128)(pictures.read_photo)


@lru_cache(maxsize=1024)
def film(picture: Path, camera: Camera = PLAIN) -> bytes:
    return camera.frame(read(picture))


def beside(image: Image, other: Image, scale: float) -> Image:
    """Put the middle of another picture in the top right corner."""
    other = warping.rescale(other, scale * image.shape[0] / other.shape[0])
    other = other[:, other.shape[1] // 5 : -other.shape[1] // 5]
    both = image.copy()
    both[: other.shape[0], -other.shape[1] :] = other
    return both
