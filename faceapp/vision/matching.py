"""Comparing a face with templates by cosine. Every vector must come from the same `Pack.model_id`."""

from dataclasses import dataclass

import numpy as np

from faceapp.vision.geometry import Floats, Vector
from faceapp.vision.packs import Thresholds
from faceapp.vision.templates import Template

MAX_ADAPTIVE_GAIN = 0.05


@dataclass(frozen=True)
class Verification:
    accepted: bool
    score: float


def similarity(enrolled: Vector, adapted: Vector, probe: Vector) -> Floats:
    """The probe's score against one template's two vectors, or against rows of many.

    Added vectors can raise a score only a little, so whatever was added, a face far from the enrolment fails.
    """
    anchor = enrolled @ probe
    return np.asarray(np.clip(adapted @ probe, anchor, anchor + MAX_ADAPTIVE_GAIN), np.float32)


def verify(template: Template, probe: Vector, thresholds: Thresholds) -> Verification:
    """Whether `probe`, one view or several joined by `templates.fuse`, is the template's person."""
    score = float(similarity(template.enrolled, template.adapted, probe))
    return Verification(score >= thresholds.verify, score)
