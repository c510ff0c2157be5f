"""Turning bytes into upright BGR pixels, with limits checked before anything is decoded."""

import io
import warnings
from pathlib import Path
from typing import IO

import cv2
import numpy as np
import PIL.Image
import pillow_heif
from PIL import ImageOps, UnidentifiedImageError

from faceapp.vision.geometry import Image

MAX_FRAME_BYTES = 512 * 1024
MAX_FRAME_PIXELS = 1920 * 1080
MAX_PHOTO_PIXELS = 100_000_000

# Named one by one, because some of Pillow's other readers start outside programs.
PHOTO_FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "BMP", "GIF", "PPM")
PHOTO_SUFFIXES = frozenset(
    f".{suffix}"
    for suffix in "jpg jpeg jpe jfif mpo png webp heic heif hif avif tif tiff bmp gif pgm ppm pnm".split()  # noqa: SIM905
)

pillow_heif.register_heif_opener()


class PictureError(ValueError):
    """The bytes are not a usable picture. The message gives the cause."""


def decode_frame(jpeg: bytes) -> Image:
    """Decode one webcam frame."""
    if len(jpeg) > MAX_FRAME_BYTES:
        raise PictureError(f"The frame is larger than {MAX_FRAME_BYTES // 1024} kB.")
    _open(io.BytesIO(jpeg), ("JPEG",), MAX_FRAME_PIXELS, "a JPEG picture")
    image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    if image is None:
        raise PictureError("The picture is damaged.")
    return np.asarray(image, np.uint8)


def encode_jpeg(image: Image, quality: int) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def read_photo(source: bytes | Path) -> Image:
    """Read a photo as a viewer shows it: turned by its EXIF tag, and on white where it is transparent."""
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
            picture = _open(file, PHOTO_FORMATS, MAX_PHOTO_PIXELS, "a picture in a known format")
            return _pixels(picture)
    except OSError as error:
        raise PictureError(f"The file cannot be read: {error.strerror}.") from error


def _open(file: IO[bytes], formats: tuple[str, ...], max_pixels: int, kind: str) -> PIL.Image.Image:
    """Read the header alone."""
    too_large = PictureError(f"The picture has more than {max_pixels / 1e6:.0f} megapixels.")
    try:
        with warnings.catch_warnings(action="ignore"):
            picture = PIL.Image.open(file, formats=formats)
    except PIL.Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise PictureError(f"The file is not {kind}.") from None
    except Exception as error:  # Each format's reader fails in its own way.
        raise PictureError(f"The picture is damaged: {error}.") from error
    if picture.width * picture.height > max_pixels:
        raise too_large
    return picture


def _pixels(picture: PIL.Image.Image) -> Image:
    try:
        with warnings.catch_warnings(action="ignore"):
            picture.load()
            ImageOps.exif_transpose(picture, in_place=True)
            rgb = np.asarray(_as_rgb(picture))
    except Exception as error:  # Each format's decoder fails in its own way.
        raise PictureError(f"The picture is damaged: {str(error).strip()}.") from error
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), np.uint8)


def _as_rgb(picture: PIL.Image.Image) -> PIL.Image.Image:
    if picture.mode.startswith(("I", "F")):
        # Pillow clips deep greys to 255 where it should scale them.
        deep = np.asarray(picture, np.float32)
        return PIL.Image.fromarray((deep * (255 / (deep.max() or 1))).astype(np.uint8)).convert("RGB")
    if picture.has_transparency_data:
        white = PIL.Image.new("RGBA", picture.size, "white")
        return PIL.Image.alpha_composite(white, picture.convert("RGBA")).convert("RGB")
    return picture if picture.mode == "RGB" else picture.convert("RGB")
