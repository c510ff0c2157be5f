"""Each limit of the liveness decision, from just inside and just outside."""

import pytest

from faceapp.vision.liveness.outcome import Advice, Failed, Passed, Reason
from faceapp.vision.liveness.prompts import Prompt, answer
from faceapp.vision.pose import Pose
from tests.vision.liveness.camera import Camera, first_asked, like_the_student

CENTRE, LEFT, RIGHT, UP, DOWN = Prompt


@pytest.mark.parametrize(
    ("yaw", "pitch", "move"),
    [(14.9, 0, CENTRE), (15.1, 0, RIGHT), (0, 7.9, CENTRE), (12.9, 8.1, UP), (13.1, 8.1, CENTRE)],
)
def test_a_turn_is_15_degrees_and_a_nod_is_8_near_the_middle(yaw, pitch, move):
    assert answer(Pose(yaw, pitch, 0), Pose(0, 0, 0)) is move


@pytest.mark.parametrize(("rest", "outcome"), [((19, 29), Passed), ((21, 0), Failed), ((0, 31), Failed)])
def test_the_head_may_rest_20_degrees_aside_and_30_up_or_down(rest, outcome):
    assert isinstance(Camera(rest=rest).obey(), outcome)


def test_the_least_depth_likeness_and_passive_score_that_count_are_enough_together():
    camera = Camera()
    camera.show(CENTRE, frames=2, passive=0.21)
    assert isinstance(camera.obey(depth=0.11, passive=0.21, who=like_the_student(0.41)), Passed)


@pytest.mark.parametrize(("cosine", "reason"), [(0.29, Reason.FACE_CHANGED), (0.31, Reason.NO_ANSWER)])
def test_under_three_quarters_of_a_match_is_another_person(cosine, reason):
    assert first_asked(LEFT).obey(who=like_the_student(cosine)).reason is reason


@pytest.mark.parametrize(("degrees", "outcome"), [(19, Passed), (21, Failed)])
def test_a_stray_nod_is_excused_up_to_20_degrees(degrees, outcome):
    camera = first_asked(LEFT)
    camera.show(DOWN, frames=2, gain=degrees / 14)
    assert isinstance(camera.obey(), outcome)


def test_the_front_view_has_15_seconds_and_each_prompt_6():
    for camera, view, seconds in [(Camera(), None, 15), (first_asked(LEFT), CENTRE, 6)]:
        camera.show(view, frames=4 * seconds - 1)
        assert camera.attempt.outcome is None
        camera.show(view)
        assert isinstance(camera.attempt.outcome, Failed)


def test_5_seconds_of_silence_end_the_attempt_and_blame_the_network():
    camera = first_asked(LEFT)
    assert camera.attempt.deadline == camera.now + 5
    camera.attempt.expire(camera.now + 4.99)
    assert camera.attempt.outcome is None
    camera.attempt.expire(camera.now + 5)
    assert camera.attempt.outcome == Failed(Reason.NO_FRAMES, Advice.SLOW_NETWORK)


def test_an_attempt_takes_at_most_200_frames():
    camera = Camera()
    camera.show(None, frames=200, seconds=0.001)
    assert camera.attempt.outcome is None
    camera.show(None, seconds=0.001)
    assert isinstance(camera.attempt.outcome, Failed)
