"""A MACE filter, then LBP histograms. Both stages must pass."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from faceapp.vision.cascade import lbp, mace
from faceapp.vision.geometry import Floats, Image

SIDE = 64
# A face is lit from one side when its halves differ by this share of its brightness.
SIDE_LIT = 0.35
# A probe needs this share of the peak that the person's own pictures reach, within these limits.
PSR_SHARE, MIN_PSR, MAX_PSR = 0.5, 9.0, 14.0
MAX_HELD_OUT = 5
MAX_DISTANCE = 0.8
PASS = 1.0


@dataclass(frozen=True, eq=False)
class Features:
    """One row for each picture."""

    faces: Floats
    spectra: mace.Spectrum
    textures: Floats


def features(crops: Sequence[Image]) -> Features:
    """From aligned 112 x 112 crops."""
    greys = (cv2.cvtColor(crop[16:, 8:104], cv2.COLOR_BGR2GRAY) for crop in crops)
    faces = np.array([cv2.resize(g, (SIDE, SIDE), interpolation=cv2.INTER_AREA) for g in greys], np.float32)
    return Features(faces, mace.spectra(faces), np.array([lbp.histogram(face) for face in faces]))


class Cascade:
    """One person's filters, mean face and threshold."""

    def __init__(self, own: Features) -> None:
        left, right = (half.mean(axis=(1, 2)) for half in np.split(own.faces, 2, axis=2))
        lighting = np.digitize(2 * (left - right) / (left + right + 1e-6), [-SIDE_LIT, SIDE_LIT])
        self._filters = [mace.design(own.spectra[lighting == side]) for side in np.unique(lighting)]
        self._texture = lbp.histogram(own.faces.mean(axis=0))
        self.min_psr = min(max(PSR_SHARE * _held_out_psr(own.spectra), MIN_PSR), MAX_PSR)

    def scores(self, probes: Features) -> Floats:
        """How well each probe does at its worse stage, as a share of what it needs: 1 or more passes."""
        psr = np.max([mace.peak_to_sidelobe(probes.spectra, own) for own in self._filters], axis=0)
        distance = lbp.chi_square(probes.textures, self._texture)
        return np.asarray(np.minimum(psr / self.min_psr, MAX_DISTANCE / (distance + 1e-6)), np.float32)


def _held_out_psr(spectra: mace.Spectrum) -> float:
    """The weakest peak of a training picture under a filter made from the others."""
    if len(spectra) < 2:
        return np.inf  # One picture says nothing of how its person varies, so it gets the strictest limit.
    return min(
        float(mace.peak_to_sidelobe(own[None], mace.design(np.delete(spectra, index, axis=0)))[0])
        for index, own in enumerate(spectra[:MAX_HELD_OUT])
    )
