"""Each comparison uses the threshold that was calibrated for it."""

import pytest

from faceapp.faces import pack
from faceapp.faces.models import Addition, Duplicate, Use
from faceapp.faces.services import permits, recognition
from faceapp.vision.geometry import unit
from tests.support.faces import enrol, made_up_face

THRESHOLDS = pack.current().thresholds
FACE = made_up_face(0)

either_side = pytest.mark.parametrize("step", [-0.005, 0.005])


def alike(cosine):
    other = made_up_face(1)
    return cosine * FACE + (1 - cosine**2) ** 0.5 * unit(other - (other @ FACE) * FACE)


@either_side
def test_a_check_in_must_reach_the_threshold_to_verify(student, lesson, step):
    enrol(student, FACE)
    verdict = recognition.verify(
        permits.permit(student, Use.OWN_DEVICE), alike(THRESHOLDS.verify + step), lesson
    )
    assert verdict.matched == (step > 0)
    assert not Addition.objects.exists()


@either_side
def test_two_accounts_are_flagged_when_one_face_would_pass_as_the_other(student, classmate, step):
    enrol(student, FACE)
    enrol(classmate, alike(THRESHOLDS.verify + step))
    assert Duplicate.objects.exists() == (step > 0)


def test_a_gallery_gives_no_name_under_the_threshold_to_identify(student, lesson):
    enrol(student, FACE)
    gallery = recognition.gallery(lesson)
    assert not gallery.identify(alike(THRESHOLDS.identify - 0.005)).person
    assert gallery.identify(alike(THRESHOLDS.verify)).person
