"""Face features turned on, and students who agreed to them."""

import numpy as np

from faceapp.faces.models import Policy, Use
from faceapp.faces.services import consents, enrolment, permits, policy
from faceapp.vision.geometry import unit
from faceapp.vision.templates import Sample


def turn_faces_on(by=None, material=False, **fields):
    terms = Policy.current()
    for name, value in ({"controller": "Example College", "contact": "dpo@example.edu"} | fields).items():
        setattr(terms, name, value)
    return policy.turn_on(terms, by, material=material)


def agree(student, uses=Use.values, adult=True):
    """Give the student's own consent, turning face features on first if they are off."""
    terms = Policy.current() if Policy.current().enabled else turn_faces_on()
    student.is_adult = adult
    student.save(update_fields=["is_adult"])
    return consents.give(student, uses, terms.notice.version)


def made_up_face(seed, dimensions=128):
    return unit(np.random.default_rng(seed).normal(size=dimensions))


def enrol(student, vector=None, uses=Use.values):
    """Agree and enrol, without a camera. Returns the vector."""
    agree(student, uses)
    vector = made_up_face(student.pk) if vector is None else vector
    enrolment.enrol(permits.permit(student), [Sample(vector)])
    return vector
