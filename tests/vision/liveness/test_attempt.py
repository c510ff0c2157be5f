import subprocess
import sys
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import msgpack

from faceapp.vision.geometry import Region
from faceapp.vision.liveness.attempt import MAX_FRAMES, PROMPT_LIMIT, Attempt
from faceapp.vision.liveness.observation import Evidence, Hint, Observation, Sighting
from faceapp.vision.liveness.outcome import Advice, Failed, Passed, Reason
from faceapp.vision.liveness.prompts import NODS, TURNS, Prompt
from faceapp.vision.pose import Pose

CENTRE, LEFT, RIGHT, UP, DOWN = Prompt
POSES = {CENTRE: (0, 0), LEFT: (-28, 0), RIGHT: (28, 0), UP: (0, 14), DOWN: (0, -14)}
STUDENT, FRIEND = np.eye(2, dtype=np.float32)


class Camera:
    """Feeds an attempt what a worker would see, a quarter of a second apart."""

    def __init__(self, seed=0, rest=(0, 0)):
        self.attempt = Attempt(0, same_person=0.4, random=Random(seed))
        self.now = 0.0
        self.rest = rest

    def look(self, move, *, who=STUDENT, depth=0.25, passive=0.9, flaw=None, faces=1, gain=1):
        hint = self.attempt.hint
        if move is None:
            return Observation(hint.serial)
        pose = Pose(*(rest + gain * angle for rest, angle in zip(self.rest, POSES[move], strict=True)), 0)
        face = Sighting(Region(240, 180, 150, 0), pose, flaw=flaw)
        if not hint.wants(pose):
            return Observation(hint.serial, face, faces)
        return Observation(hint.serial, face, faces, depth, Evidence(who.tobytes(), 0.8, passive))

    def show(self, move, frames=1, seconds=0.25, **seen):
        for _ in range(frames):
            self.now += seconds
            self.attempt.observe(self.look(move, **seen), self.now)

    def obey(self, until=(), **seen):
        while not self.attempt.outcome and self.attempt.prompt not in until:
            self.show(self.attempt.prompt, **seen)
        return self.attempt.outcome


def first_asked(prompt):
    """A camera whose front view is taken, and whose first prompt is this one."""
    for seed in range(100):
        camera = Camera(seed)
        camera.show(CENTRE, frames=2)
        if camera.attempt.prompt is prompt:
            return camera
    raise AssertionError(f"No challenge starts with {prompt}")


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
    ],
)
def test_a_poor_view_gets_advice_and_no_challenge(seen, advice):
    camera = Camera()
    camera.show(**seen, frames=10)
    assert (camera.attempt.prompt, camera.attempt.advice) == (CENTRE, advice)
    camera.show(**seen, frames=60)
    assert camera.attempt.outcome == Failed(Reason.NO_CLEAR_VIEW, advice)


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


@pytest.mark.parametrize("depth", [0.05, None, float("nan")])
def test_a_turn_without_depth_never_counts(depth):
    assert first_asked(LEFT).obey(depth=depth).reason is Reason.NO_DEPTH


def test_someone_who_turns_too_far_to_be_measured_is_told_to_turn_back():
    camera = first_asked(LEFT)
    camera.show(LEFT, frames=10, gain=2, depth=0)
    assert camera.attempt.advice is Advice.FACE_CAMERA


def test_blur_is_named_when_it_keeps_a_move_from_counting():
    assert first_asked(LEFT).obey(flaw=Advice.BLURRED) == Failed(Reason.NO_ANSWER, Advice.BLURRED)


@pytest.mark.parametrize("move", TURNS + NODS)
def test_another_face_at_any_move_ends_the_attempt(move):
    assert first_asked(move).obey(who=FRIEND).reason is Reason.FACE_CHANGED


def test_one_frame_that_matches_badly_is_left_out():
    camera = first_asked(LEFT)
    camera.show(LEFT, who=FRIEND)
    assert (camera.obey().embeddings == STUDENT).all()


@pytest.mark.parametrize(("frames", "outcome"), [(1, Passed), (2, Failed)])
def test_the_face_may_be_lost_for_one_frame(frames, outcome):
    camera = first_asked(LEFT)
    camera.show(None, frames=frames)
    assert isinstance(camera.obey(), outcome)


@pytest.mark.parametrize("passive", [0.05, None])
def test_right_moves_do_not_outweigh_the_passive_models(passive):
    assert Camera().obey(passive=passive).reason is Reason.PASSIVE


def test_silence_ends_the_attempt_at_its_deadline_and_blames_the_network():
    attempt = first_asked(LEFT).attempt
    attempt.expire(attempt.deadline - 0.01)
    assert attempt.outcome is None
    attempt.expire(attempt.deadline)
    assert attempt.outcome == Failed(Reason.NO_FRAMES, Advice.SLOW_NETWORK)


def test_a_flood_of_frames_ends_the_attempt():
    camera = Camera()
    camera.show(None, frames=MAX_FRAMES + 1, seconds=0.001)
    assert isinstance(camera.attempt.outcome, Failed)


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
