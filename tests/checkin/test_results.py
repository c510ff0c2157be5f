"""What the worker checks again as it writes, whatever the socket knew."""

import numpy as np
import pytest

from faceapp.accounts.refusal import Refusal
from faceapp.attendance.models import Mark, Method, Status
from faceapp.attendance.services import marking
from faceapp.checkin.services import results
from faceapp.checkin.work import Claim, Enrolment, Views
from faceapp.faces.models import Template, Use
from faceapp.faces.services import consents, permits
from tests.support.capture import waiting_mark
from tests.support.faces import enrol


@pytest.fixture
def claim(student, lesson):
    views = Views([np.float32(enrol(student)).tobytes()], [1.0])
    return Claim(views, permits.permit(student, Use.OWN_DEVICE), waiting_mark(lesson, student).pk)


def test_a_match_that_is_sent_twice_makes_one_mark_at_the_time_of_arrival(claim, lesson):
    assert results.verify(claim).status == results.verify(claim).status == Status.PRESENT
    assert Mark.objects.values_list("method", "arrived_at").get() == (Method.FACE, lesson.opened_at)


def test_a_teacher_s_mark_stands(claim, lesson, member, teacher):
    marking.mark(lesson, member, Status.ABSENT, teacher)

    assert results.verify(claim).status == Status.ABSENT


def test_a_withdrawal_during_the_attempt_leaves_no_face_mark_and_no_template(claim, student):
    enrolment = Enrolment(claim.views, permits.permit(student))
    consents.withdraw(student)

    with pytest.raises(Refusal):
        results.verify(claim)
    with pytest.raises(Refusal):
        results.enrol(enrolment)
    assert Mark.objects.get().status == Status.WAITING
    assert not Template.objects.exists()


def test_a_student_who_left_during_the_attempt_gets_no_face_mark(claim, member):
    member.left_on = member.joined_on
    member.save()

    with pytest.raises(Refusal, match="no longer expected"):
        results.verify(claim)
