"""Uniform local binary patterns: a face's texture as a grid of histograms."""

import numpy as np

from faceapp.vision.geometry import Floats

GRID = 8
RADIUS = 2
BINS = 59
NEIGHBOURS = ((-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1))

# A pattern is uniform when its ring of bits changes at most twice. The 58 get a bin each; the rest share one.
_codes = np.arange(256, dtype=np.uint8)
_uniform = np.bitwise_count(_codes ^ (_codes << 1 | _codes >> 7)) <= 2
_BIN_OF = np.where(_uniform, _uniform.cumsum(), 0)


def histogram(face: Floats) -> Floats:
    """The histograms of a square grey face's cells, joined, and summing to one."""
    inner = slice(RADIUS, -RADIUS)
    codes = np.zeros(face[inner, inner].shape, np.uint8)
    for bit, (down, across) in enumerate(NEIGHBOURS):
        neighbour = np.roll(face, (down * RADIUS, across * RADIUS), axis=(0, 1))
        codes |= (neighbour >= face)[inner, inner].astype(np.uint8) << bit
    band = np.arange(len(codes)) * GRID // len(codes)
    cells = band[:, None] * GRID + band
    counts = np.bincount((cells * BINS + _BIN_OF[codes]).ravel(), minlength=GRID * GRID * BINS)
    return np.asarray(counts / codes.size, np.float32)


def chi_square(histograms: Floats, reference: Floats) -> Floats:
    """From 0, the same texture, to 2."""
    return np.asarray(((histograms - reference) ** 2 / (histograms + reference + 1e-9)).sum(axis=-1))
