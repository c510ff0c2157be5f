"""One run in front of the camera: a state machine over observations and the server's clock.

It does no input or output and loads no model. Times are seconds on any one monotonic clock.
"""

from random import Random, SystemRandom
from statistics import fmean

import numpy as np

from faceapp.vision.geometry import Vector
from faceapp.vision.liveness.challenge import Challenge
from faceapp.vision.liveness.observation import Evidence, Hint, Observation, Sighting
from faceapp.vision.liveness.outcome import Advice, Failed, Passed, Reason
from faceapp.vision.liveness.prompts import NOD_MAX_YAW, NODS, TURNS, Prompt, answer
from faceapp.vision.pose import Pose

# Eye distances: less than half of a usual nose.
MIN_DEPTH = 0.1
# Prints held in the hand score under 0.1. Live faces in a dim room score under 0.5, the models' own line.
MIN_PASSIVE = 0.2
# A share of `same_person`. A view above it may be the person at a hard angle: it only fails to count.
STRANGER = 0.75

# Degrees. Cameras often look from below, so the resting pitch has more room than the yaw.
MAX_REST_YAW = 20.0
MAX_REST_PITCH = 30.0
CLEAR_NOD = 20.0
WIDE_TURN = 40.0

# Seconds.
FRONT_LIMIT = 15.0
PROMPT_LIMIT = 6.0
NOD_PATIENCE = 3.0
NUDGE_AFTER = 2.0
SILENCE_LIMIT = 5.0
SLOW_GAP = 1.5
FRAME_INTERVAL = 0.25
REACTION_INTERVAL = 0.5

MAX_FRAMES = 200


class Attempt:
    """Send `hint` with each frame, `observe` what comes back, and show `prompt` until there is an `outcome`.

    `same_person` is the pack's cosine between two views of one face.
    """

    def __init__(self, now: float, same_person: float, random: Random | None = None) -> None:
        self.outcome: Passed | Failed | None = None
        self.advice: Advice | None = None
        self.progress = 0.0
        self._same_person = same_person
        self._random = random or SystemRandom()
        self._challenge = Challenge.draw(self._random)
        self._serial = 0
        self._prompted = self._heard = now
        self._last: Sighting | None = None
        self._missed = self._doubted = False
        self._rest: Pose | None = None
        self._move = Prompt.CENTRE
        self._too_flat = False
        self._views: list[tuple[Vector, float]] = []
        self._passive: list[float] = []

    @property
    def prompt(self) -> Prompt:
        """The only prompt that the browser may know."""
        return self._challenge.prompt if self._rest and not self.outcome else Prompt.CENTRE

    @property
    def hint(self) -> Hint:
        if self._last is None:
            return Hint(self._serial)
        if self._rest is None:
            return Hint(self._serial, self._last, self._last.pose, Prompt.CENTRE)
        # A nod must be held for two frames, which a blink or an overshoot is not.
        due = self.prompt in TURNS or self._move is self.prompt
        return Hint(self._serial, self._last, self._rest, self.prompt if due else None)

    @property
    def interval(self) -> float:
        """The least time from capturing the last frame to capturing the next."""
        return REACTION_INTERVAL if self._rest and self._prompted == self._heard else FRAME_INTERVAL

    @property
    def deadline(self) -> float:
        """When to call `expire`, unless an observation comes first."""
        return min(
            self._heard + SILENCE_LIMIT, self._prompted + (PROMPT_LIMIT if self._rest else FRONT_LIMIT)
        )

    def expire(self, now: float) -> None:
        """Fail the attempt if its deadline has passed."""
        if self.outcome or (now < self.deadline and self._serial < MAX_FRAMES):
            return
        if now - self._heard > SLOW_GAP:
            self.outcome = Failed(Reason.NO_FRAMES, Advice.SLOW_NETWORK)
        elif self._rest is None:
            self.outcome = Failed(Reason.NO_CLEAR_VIEW, self.advice or Advice.FACE_CAMERA)
        else:
            reason = Reason.NO_DEPTH if self._too_flat else Reason.NO_ANSWER
            self.outcome = Failed(reason, self.advice or Advice.MOVE_FURTHER)

    def observe(self, observation: Observation, now: float) -> None:
        """Take what a worker saw. An observation made for any hint but the current one changes nothing."""
        self.expire(now)
        if self.outcome or observation.serial != self._serial:
            return
        goal = self.hint.goal
        self.advice = Advice.SLOW_NETWORK if now - self._heard > SLOW_GAP and self._serial else None
        self._serial += 1
        self._heard = now
        if self._rest is None:
            self._find_front(observation, goal)
        elif observation.face is None:
            self._miss()
        else:
            self._follow(observation, observation.face, self._rest, goal)

    def _find_front(self, observation: Observation, goal: Prompt | None) -> None:
        face = observation.face
        obstacle = _obstacle(observation)
        self.advice = obstacle or self.advice
        # Forgetting the face makes the worker search the next frame, and so count the faces again.
        self._last = None if obstacle else face
        if face and observation.evidence and goal and not obstacle:
            self._rest = face.pose
            self._keep(observation.evidence)

    def _miss(self) -> None:
        """One frame may be lost to motion blur."""
        if self._missed:
            self.outcome = Failed(Reason.FACE_LOST, Advice.NO_FACE)
        self._missed = True

    def _doubt(self, likeness: float) -> None:
        """Motion blur may also make one frame of a move look like somebody else. That frame never counts."""
        if likeness >= STRANGER * self._same_person:
            return
        if self._doubted:
            self.outcome = Failed(Reason.FACE_CHANGED, Advice.BLURRED)
        self._doubted = True

    def _follow(self, observation: Observation, face: Sighting, rest: Pose, goal: Prompt | None) -> None:
        move = answer(face.pose, rest)
        held = move in TURNS or move is self._move
        self._last, self._move, self._missed = face, move, False
        self.advice = face.flaw or self.advice or self._nudge(abs(face.pose.yaw - rest.yaw))
        if move is goal and not face.flaw:
            self._judge(observation)
        elif held and not self._challenge.allows(move):
            self._stray(move, abs(face.pose.pitch - rest.pitch))
        if self._nod_is_unreadable():
            self._challenge = self._challenge.excusing(self.prompt, self._random)
            self._prompt_afresh()

    def _judge(self, observation: Observation) -> None:
        evidence = observation.evidence
        if not (observation.depth or 0) >= MIN_DEPTH:
            self._too_flat = True
        elif evidence and not (likeness := float(_vector(evidence) @ self._views[0][0])) >= self._same_person:
            self._doubt(likeness)
        elif evidence:
            self._challenge = self._challenge.advanced()
            self._keep(evidence)
            if self._challenge.finished:
                self.outcome = self._verdict()

    def _stray(self, move: Prompt, pitch: float) -> None:
        """A slight nod may be a change of posture, so the first is excused."""
        if move in NODS and pitch < CLEAR_NOD and not self._challenge.excused:
            self._challenge = self._challenge.excusing(move, self._random)
        else:
            self.outcome = Failed(Reason.WRONG_MOVE, Advice.FOLLOW_PROMPTS)

    def _nod_is_unreadable(self) -> bool:
        """A head that rests tilted has little room left in that direction."""
        if self.prompt not in NODS or self._challenge.excused:
            return False
        # A head that has begun either nod is given the second frame that decides it.
        settled = self._too_flat if self._move is self.prompt else self._challenge.allows(self._move)
        return settled and self._heard - self._prompted >= NOD_PATIENCE

    def _nudge(self, yaw: float) -> Advice | None:
        if self._heard - self._prompted < NUDGE_AFTER:
            return None
        too_far = yaw > (NOD_MAX_YAW if self.prompt in NODS else WIDE_TURN)
        return Advice.FACE_CAMERA if too_far else Advice.MOVE_FURTHER

    def _keep(self, evidence: Evidence) -> None:
        self._views.append((_vector(evidence), evidence.quality))
        self._doubted = False
        if evidence.passive is not None:
            self._passive.append(evidence.passive)
        self.progress = len(self._views) / (len(self._challenge.order) + 1)
        self._prompt_afresh()

    def _prompt_afresh(self) -> None:
        self._prompted, self._too_flat, self.advice = self._heard, False, None

    def _verdict(self) -> Passed | Failed:
        if not fmean(self._passive or [0]) >= MIN_PASSIVE:
            return Failed(Reason.PASSIVE, Advice.EVEN_LIGHT)
        embeddings, weights = zip(*self._views, strict=True)
        return Passed(np.stack(embeddings), np.array(weights, np.float32))


def _obstacle(observation: Observation) -> Advice | None:
    """What keeps a frame from being the front view."""
    face = observation.face
    if face is None:
        return Advice.NO_FACE
    if observation.faces > 1:
        return Advice.TWO_FACES
    if abs(face.pose.yaw) > MAX_REST_YAW or abs(face.pose.pitch) > MAX_REST_PITCH:
        return face.flaw or Advice.FACE_CAMERA
    return face.flaw


def _vector(evidence: Evidence) -> Vector:
    return np.frombuffer(evidence.embedding, np.float32)
