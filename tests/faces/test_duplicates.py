import pytest
from django.urls import reverse

from faceapp.faces.models import Duplicate, Guardian, Template, Use
from faceapp.faces.services import consents, enrolment, guardians, permits
from faceapp.vision.templates import Sample
from tests.support.cast import client_of
from tests.support.faces import agree, enrol, made_up_face

FACE = made_up_face(0)


@pytest.fixture
def duplicate(student, classmate):
    enrol(student, FACE)
    enrol(classmate, FACE)
    return Duplicate.objects.get()


def test_an_administrator_sees_one_face_on_two_accounts(duplicate, administrator):
    page = client_of(administrator).get(reverse("faces:policy")).text
    assert "<b>Chen Wei</b> enrolled" in page
    assert "<b>Sana Iqbal</b>" in page


def test_different_faces_and_enrolling_again_are_not_flagged(student, classmate):
    for person in (student, classmate, student):
        enrol(person)
    assert not Duplicate.objects.exists()


@pytest.mark.parametrize("private", [0, 1])
def test_a_face_is_compared_only_once_both_agree_to_identification(student, classmate, private):
    people = [student, classmate]
    for person in people:
        enrol(person, FACE, [Use.OWN_DEVICE] if person == people[private] else Use.values)
    assert not Duplicate.objects.exists()
    agree(people[private])
    assert Duplicate.objects.exists()


def test_withdrawing_identification_removes_the_flag(duplicate, student):
    consents.withdraw(student, Use.IDENTIFY)
    assert not Duplicate.objects.exists()


@pytest.mark.parametrize(("choice", "left"), [({}, ["Sana", "Chen"]), ({"delete": "newer"}, ["Sana"])])
def test_an_administrator_settles_a_flag(duplicate, administrator, choice, left):
    client_of(administrator).post(reverse("faces:settle_duplicate", args=[duplicate.pk]), choice)
    assert not Duplicate.objects.exists()
    assert [each.person.given_name for each in Template.objects.order_by("pk")] == left


def test_a_face_whose_guardian_left_identification_out_is_not_flagged(student, classmate, teacher):
    version = agree(student, adult=False).notice.version
    (letter,) = guardians.issue([Guardian(child=student)], teacher)
    guardians.agree(letter.link, "Lee", [Use.OWN_DEVICE], version)
    enrolment.enrol(permits.permit(student), [Sample(FACE)])
    enrol(classmate, FACE)
    assert not Duplicate.objects.exists()
