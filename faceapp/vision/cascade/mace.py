"""Minimum average correlation energy filters, which answer their own person with one sharp peak."""

import numpy as np
from numpy.typing import NDArray

from faceapp.vision.geometry import Floats

Spectrum = NDArray[np.complex64]

# Radii in pixels around the peak: the sidelobe is the square ring between them.
PEAK, SIDELOBE = 2, 10
# Added to the power spectrum as a share of its mean. Without it the filter mostly amplifies noise.
NOISE = 0.02


def spectra(faces: Floats) -> Spectrum:
    """The 2-D FFT of each grey face, with brightness and contrast evened out and the edges faded."""
    centred = faces - faces.mean(axis=(-2, -1), keepdims=True)
    taper = np.hanning(faces.shape[-1]) ** 0.5
    even = centred / (centred.std(axis=(-2, -1), keepdims=True) + 1e-6) * np.outer(taper, taper)
    return np.fft.fft2(even).astype(np.complex64)


def design(training: Spectrum) -> Spectrum:
    """h = D⁻¹X (Xᴴ D⁻¹ X)⁻¹ u, where X's columns are the spectra, D is their mean power and u is ones."""
    columns = training.reshape(len(training), -1).T.astype(np.complex128)
    power = (np.abs(columns) ** 2).mean(axis=1, keepdims=True)
    whitened = columns / (power + NOISE * power.mean() + 1e-9)
    # Least squares, because two copies of one picture make the system singular.
    mix = np.linalg.lstsq(columns.conj().T @ whitened, np.ones(len(training)))[0]
    return np.asarray(whitened @ mix, np.complex64).reshape(training.shape[1:])


def peak_to_sidelobe(probes: Spectrum, correlation_filter: Spectrum) -> Floats:
    """For each probe, how many standard deviations its correlation's peak stands above its surroundings."""
    count, side, _ = probes.shape
    half = (probes * correlation_filter.conj())[..., : side // 2 + 1]
    planes = np.fft.irfft2(half, (side, side))
    row, column = np.divmod(planes.reshape(count, -1).argmax(axis=1)[:, None], side)
    offsets = np.mgrid[-SIDELOBE : SIDELOBE + 1, -SIDELOBE : SIDELOBE + 1]
    down, across = offsets[:, np.abs(offsets).max(axis=0) > PEAK]
    ring = planes[np.arange(count)[:, None], (row + down) % side, (column + across) % side]
    return np.asarray((planes.max(axis=(1, 2)) - ring.mean(axis=1)) / (ring.std(axis=1) + 1e-12), np.float32)
