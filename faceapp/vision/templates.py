"""What is kept of a face: one vector fused from the enrolment, and a few added by later check-ins."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from faceapp.vision.geometry import Vector, unit
from faceapp.vision.packs import Thresholds

MIN_QUALITY = 0.2
"""A view is admitted when its quality is at least this share of the best view's."""
ACROSS_YEARS = 0.8
"""Two photos of one person from different times reach this share of what one sitting's views do."""
MAX_ADDED = 5
FAMILIAR = 0.9
"""A view this close to a reference vector has nothing to teach."""


@dataclass(frozen=True, eq=False)
class Sample:
    """One view of a face, with its `Quality.score`."""

    vector: Vector
    quality: float = 1.0


@dataclass(frozen=True, eq=False)
class Template:
    enrolled: Vector
    """Never changes until the person enrols again."""
    added: tuple[Vector, ...] = ()
    """Oldest first."""

    @property
    def adapted(self) -> Vector:
        """Halfway from the enrolment to how the person has looked lately."""
        return unit(self.enrolled + unit(np.sum(self.added, axis=0))) if self.added else self.enrolled


def fuse(samples: Sequence[Sample]) -> Vector:
    """One vector for one or more views of a face, weighted by their quality, without the poor ones."""
    qualities = np.array([max(sample.quality, 1e-3) for sample in samples], np.float32)
    weights = np.where(qualities >= MIN_QUALITY * qualities.max(), qualities, 0)
    return unit(weights @ np.stack([sample.vector for sample in samples]))


def outsiders(samples: Sequence[Sample], thresholds: Thresholds) -> list[int]:
    """The positions of the samples that show someone other than the person whom most of them show."""
    vectors = np.stack([sample.vector for sample in samples])
    loose = ACROSS_YEARS * thresholds.same_person
    alike = vectors @ vectors.T >= loose
    core = alike[alike.sum(axis=1).argmax()]
    # A look-alike may be close to one view by chance, but seldom to the mean of the rest.
    rest = vectors[core].sum(axis=0) - vectors * core[:, None]
    needed = thresholds.same_person if core.sum() > 2 else loose
    belongs = ((vectors * unit(rest)).sum(axis=1) >= needed) | ~rest.any(axis=1)
    return [int(position) for position in np.flatnonzero(~belongs)]


def adapt(template: Template, probe: Vector, thresholds: Thresholds) -> Template | None:
    """The template after a live check-in as `probe`, or None when it should stay as it is.

    Only the enrolment vouches for a new vector. If added vectors could, each would lead a little
    further away, and in the end to another person.
    """
    if float(template.enrolled @ probe) < thresholds.adapt:
        return None
    if max(float(known @ probe) for known in (template.enrolled, *template.added)) >= FAMILIAR:
        return None
    return Template(template.enrolled, (*template.added, probe)[-MAX_ADDED:])
