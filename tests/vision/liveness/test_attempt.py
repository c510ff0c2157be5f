import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import msgpack

from faceapp.vision.liveness.attempt import PROMPT_LIMIT, Attempt
from faceapp.vision.liveness.observation import Evidence, Hint, Observation
from faceapp.vision.liveness.outcome import Advice, Failed, Passed, Reason
from faceapp.vision.liveness.prompts import NODS, TURNS, Prompt
from tests.vision.liveness.camera import FRIEND, STUDENT, Camera, first_asked, like_the_student

CENTRE, LEFT, RIGHT, UP, DOWN = Prompt


@pytest.mark.parametrize("rest", [(0, 0), (0, 25), (-15, -20)])
def test_a_person_who_follows_the_prompts_passes_wherever_the_camera_stands(rest):
    camera = Camera(rest=rest)
    outcome = camera.obey()
    assert outcome.embeddings.shape == (5, 2)
    assert outcome.fused == pytest.approx(STUDENT)
    assert camera.attempt.progress == 1


@pytest.mark.parametrize(
    ("seen", "advice"),
    [
        ({"move": None}, Advice.NO_FACE),
        ({"move": CENTRE, "faces": 2}, Advice.TWO_FACES),
        ({"move": CENTRE, "flaw": Advice.DARK}, Advice.DARK),
        ({"move": LEFT}, Advice.FACE_CAMERA),
        ({"move": DOWN, "gain": 2.5}, Advice.FACE_CAMERA),
    ],
)
def test_a_poor_view_gets_advice_and_no_challenge(seen, advice):
    camera = Camera()
    camera.show(**seen, frames=10)
    assert (camera.attempt.prompt, camera.attempt.advice) == (CENTRE, advice)
    camera.show(**seen, frames=60)
    assert camera.attempt.outcome == Failed(Reason.NO_CLEAR_VIEW, advice)


def test_a_view_that_worsens_on_the_key_frame_is_not_the_front_view():
    camera = Camera()
    camera.show(CENTRE)
    camera.show(CENTRE, flaw=Advice.BLURRED)
    assert camera.attempt.progress == 0


def test_the_challenge_differs_from_one_attempt_to_the_next():
    first_prompts = set()
    for _ in range(30):
        camera = Camera()
        camera.attempt = Attempt(0, same_person=0.4)
        camera.show(CENTRE, frames=2)
        first_prompts.add(camera.attempt.prompt)
    assert len(first_prompts) > 1


def test_an_answer_seen_for_an_earlier_frame_does_not_count():
    camera = first_asked(LEFT)
    late = camera.look(LEFT)
    camera.show(CENTRE)
    camera.attempt.observe(late, camera.now)
    assert camera.attempt.prompt is LEFT


def test_a_nod_counts_only_when_it_is_held():
    camera = first_asked(UP)
    for move in (UP, CENTRE, UP):
        camera.show(move)
    assert camera.attempt.prompt is UP
    camera.show(UP)
    assert camera.attempt.prompt is not UP


def test_only_the_last_answer_may_be_held_on_to():
    camera = first_asked(LEFT, RIGHT, UP)
    camera.obey(until=[UP])
    camera.show(RIGHT, frames=3)
    assert camera.attempt.outcome is None
    camera.show(LEFT)
    assert camera.attempt.outcome.reason is Reason.WRONG_MOVE


def test_a_view_that_improves_goes_on_to_pass():
    camera = Camera()
    camera.show(CENTRE, frames=10, flaw=Advice.TOO_FAR)
    assert isinstance(camera.obey(), Passed)


@pytest.mark.parametrize(("asked", "made", "gain"), [(LEFT, RIGHT, 1), (UP, LEFT, 1), (LEFT, DOWN, 2)])
def test_a_clear_wrong_move_ends_the_attempt(asked, made, gain):
    camera = first_asked(asked)
    camera.show(made, frames=2, gain=gain)
    assert camera.attempt.outcome == Failed(Reason.WRONG_MOVE, Advice.FOLLOW_PROMPTS)


def test_overshooting_for_one_frame_is_no_nod():
    camera = first_asked(LEFT)
    camera.show(UP, gain=2)
    assert len(camera.obey().embeddings) == 5


def test_one_change_of_posture_costs_one_more_move():
    camera = first_asked(LEFT)
    camera.show(DOWN, frames=4)
    assert camera.attempt.prompt is LEFT
    assert len(camera.obey().embeddings) == 6


def test_a_second_stray_nod_ends_the_attempt():
    camera = first_asked(LEFT)
    camera.show(DOWN, frames=2)
    camera.show(UP, frames=2)
    assert camera.attempt.outcome.reason is Reason.WRONG_MOVE


@pytest.mark.parametrize("tried", [{"gain": 0.4}, {"depth": 0}])
def test_a_nod_that_cannot_be_read_is_replaced_and_never_asked_for_again(tried):
    camera = first_asked(UP)
    camera.show(UP, frames=12, **tried)
    assert camera.attempt.prompt is not UP
    assert isinstance(camera.obey(until=[UP]), Passed)


@pytest.mark.parametrize("depth", [0.09, None, float("nan")])
def test_a_turn_without_depth_never_counts(depth):
    assert first_asked(LEFT).obey(depth=depth).reason is Reason.NO_DEPTH


def test_only_one_nod_is_excused():
    camera = first_asked(UP)
    while not camera.attempt.outcome:
        camera.show(camera.attempt.prompt if camera.attempt.prompt in TURNS else CENTRE)
        assert camera.now < 20
    assert camera.attempt.outcome.reason is Reason.NO_ANSWER


def test_a_nod_begun_at_the_last_moment_still_counts():
    camera = first_asked(UP)
    camera.show(CENTRE, frames=11)
    assert len(camera.obey().embeddings) == 5


def test_someone_who_turns_too_far_to_be_measured_is_told_to_turn_back():
    camera = first_asked(LEFT)
    camera.show(LEFT, frames=10, gain=2, depth=0)
    assert camera.attempt.advice is Advice.FACE_CAMERA


def test_blur_is_named_when_it_keeps_a_move_from_counting():
    assert first_asked(LEFT).obey(flaw=Advice.BLURRED) == Failed(Reason.NO_ANSWER, Advice.BLURRED)


@pytest.mark.parametrize("move", TURNS + NODS)
def test_another_face_at_any_move_ends_the_attempt(move):
    assert first_asked(move).obey(who=FRIEND).reason is Reason.FACE_CHANGED


def test_one_frame_of_each_move_may_match_badly_and_is_left_out():
    camera = first_asked(LEFT, RIGHT)
    for move, who in [(LEFT, FRIEND), (LEFT, STUDENT), (RIGHT, FRIEND)]:
        camera.show(move, who=who)
    assert (camera.obey().embeddings == STUDENT).all()


def test_a_view_that_nearly_matches_neither_counts_nor_ends_the_attempt():
    camera = first_asked(LEFT)
    camera.show(LEFT, frames=8, who=like_the_student(0.35))
    assert (camera.obey().embeddings == STUDENT).all()


def test_a_face_cannot_drift_to_another_in_steps():
    camera = first_asked(LEFT, RIGHT)
    camera.show(LEFT, who=like_the_student(0.7))
    assert camera.obey(who=FRIEND).reason is Reason.FACE_CHANGED


@pytest.mark.parametrize(("frames", "outcome"), [([None, CENTRE, None], Passed), ([None, None], Failed)])
def test_the_face_may_be_lost_for_one_frame_at_a_time(frames, outcome):
    camera = first_asked(LEFT)
    for move in frames:
        camera.show(move)
    assert isinstance(camera.obey(), outcome)


@pytest.mark.parametrize("passive", [0.19, None])
def test_right_moves_do_not_outweigh_the_passive_models(passive):
    assert Camera().obey(passive=passive).reason is Reason.PASSIVE


@pytest.mark.parametrize(("front", "turns", "outcome"), [(0.5, 0, Failed), (0, 0.5, Passed)])
def test_no_single_frame_decides_the_passive_verdict(front, turns, outcome):
    camera = Camera()
    camera.show(CENTRE, frames=2, passive=front)
    assert isinstance(camera.obey(passive=turns), outcome)


def test_the_faces_are_counted_again_until_only_one_is_in_view():
    camera = Camera()
    camera.show(CENTRE, faces=2)
    assert camera.attempt.hint.last is None


def test_evidence_that_was_not_asked_for_is_no_front_view():
    camera = Camera()
    face = camera.look(CENTRE).face
    camera.attempt.observe(Observation(0, face, 1, evidence=Evidence(STUDENT.tobytes(), 1, 1)), 0.25)
    assert camera.attempt.progress == 0


def test_messages_survive_the_trip_to_a_worker():
    camera = first_asked(LEFT)
    hint, observation = camera.attempt.hint, camera.look(LEFT)
    assert msgpack.decode(msgpack.encode(hint), type=Hint) == hint
    assert msgpack.decode(msgpack.encode(observation), type=Observation) == observation


def test_a_web_process_can_hold_an_attempt_without_any_vision_library():
    code = "import sys, faceapp.vision.liveness.attempt; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"cv2", "onnxruntime", "openvino", "sklearn"} & set(loaded)


MISHAPS = [
    *({"move": move} for move in (None, *Prompt)),
    {"who": FRIEND},
    {"depth": 0},
    {"flaw": Advice.DARK},
    {"seconds": 2},
    {"seconds": 7},
    {"repeat": 0},
    {"repeat": -1},
    {"repeat": -2},
]


@settings(max_examples=400)
@given(st.integers(0, 10_000), st.dictionaries(st.integers(0, 14), st.sampled_from(MISHAPS), max_size=5))
def test_no_order_of_frames_gives_a_pass_that_was_not_earned(seed, mishaps):
    camera = Camera(seed)
    attempt, sent, earned, prompted = camera.attempt, [], [], 0.0
    while not attempt.outcome:
        prompt, progress = attempt.prompt, attempt.progress
        mishap = dict(mishaps.get(len(sent), {}))
        camera.now += mishap.pop("seconds", 0.25)
        repeat = mishap.pop("repeat", None)
        honest = mishap in ({}, {"move": prompt}) or (prompt is CENTRE and "move" not in mishap)
        if repeat is not None and len(sent) > 1:
            sent.append(sent[repeat])
            honest = False
        else:
            sent.append(camera.look(**{"move": prompt} | mishap))
        attempt.observe(sent[-1], camera.now)

        assert attempt.progress >= progress
        if attempt.progress > progress and prompt is not CENTRE:
            # Only a friend who gave the front view too can be taken for the person.
            assert honest or mishap.get("who") is FRIEND
            assert camera.now - prompted < PROMPT_LIMIT
            earned.append(prompt)
        if attempt.prompt is not prompt:
            prompted = camera.now

    outcome = attempt.outcome
    if isinstance(outcome, Passed):
        assert len(earned) >= 4
        assert set(earned) > set(TURNS)
        assert (outcome.embeddings == outcome.embeddings[0]).all()
    camera.show(LEFT, frames=3)
    assert attempt.outcome is outcome


def test_frames_replayed_after_a_reconnect_answer_few_new_challenges():
    camera, sent = Camera(), []
    while not camera.attempt.outcome:
        sent.append(camera.look(camera.attempt.prompt))
        camera.attempt.observe(sent[-1], len(sent) / 4)

    passes = 0
    for seed in range(1, 601):
        attempt = Camera(seed).attempt
        for number, observation in enumerate(sent):
            attempt.observe(observation, number / 4)
        passes += isinstance(attempt.outcome, Passed)
    assert passes < 600 * 2 / 60
