"""A simulated student, who answers prompts with the pictures of one sitting in `liveness/turns`.

It loads no model, so that browser tests and load generators can use it too.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from random import Random
from typing import NamedTuple

from faceapp.vision.liveness.attempt import NUDGE_AFTER
from faceapp.vision.liveness.prompts import NODS, TURNS, Prompt

STEP = 15
MAX_TILT = 30
MAX_PAN = 45


class Angles(NamedTuple):
    """Degrees. Positive tilt looks up, and positive pan faces the picture's left."""

    tilt: float = 0
    pan: float = 0

    def picture(self, sitting: Path) -> Path:
        """The sitting's picture nearest to these angles."""
        tilt, pan = _nearest(self.tilt, MAX_TILT), _nearest(self.pan, MAX_PAN)
        return sitting / f"tilt{tilt:+03d}_pan{pan:+03d}.jpg"


POSES = [
    Angles(*pose)
    for pose in product(range(-MAX_TILT, MAX_TILT + 1, STEP), range(-MAX_PAN, MAX_PAN + 1, STEP))
]


@dataclass(frozen=True)
class Habits:
    reaction: tuple[float, float] = (0.3, 1.2)
    """The range of seconds from seeing a prompt to starting to move."""
    speed: float = 100
    """Degrees a second."""
    turn: float = 30
    tilt: float = 0
    """Where the head rests."""
    takes_advice: bool = True
    """Whether a turn that has not counted, when the page says so, is tried at another angle."""

    @classmethod
    def draw(cls, random: Random) -> "Habits":
        return cls(
            speed=random.uniform(60, 150),
            turn=random.choice([30, 30, 45]),
            tilt=random.choice([0, 0, 0, 0, STEP, -STEP]),
        )

    def angles(self, prompt: Prompt) -> Angles:
        """Where the head ends up in answer to a prompt."""
        if prompt in NODS:
            return Angles(MAX_TILT if prompt is Prompt.UP else -MAX_TILT, 0)
        return Angles(self.tilt, {Prompt.LEFT: -self.turn, Prompt.RIGHT: self.turn}.get(prompt, 0))


class Student:
    """Call `see` with every prompt that the page shows, and `picture` or `frame` for every frame."""

    def __init__(self, sitting: Path, random: Random, habits: Habits | None = None) -> None:
        self.sitting = sitting
        self.habits = habits or Habits.draw(random)
        self._random = random
        self._prompt = Prompt.CENTRE
        self._from = self._to = self.habits.angles(Prompt.CENTRE)
        self._sets_off, self._advised = 0.0, math.inf
        self._next: tuple[Angles, float] | None = None

    def see(self, prompt: str, now: float) -> None:
        if prompt != self._prompt:
            self._prompt = Prompt(prompt)
            self._advised = (
                now + NUDGE_AFTER if self._prompt in TURNS and self.habits.takes_advice else math.inf
            )
            self._react(self.habits, now)
        elif now >= self._advised:
            self._advised = math.inf
            self._react(replace(self.habits, turn=MAX_PAN - STEP * (self.habits.turn >= MAX_PAN)), now)

    def angles(self, now: float) -> Angles:
        """Where the head points. Until the student reacts to a prompt, they finish their last move."""
        if self._next and now >= self._next[1]:
            (target, start), self._next = self._next, None
            self._from, self._to, self._sets_off = self.angles(start), target, start
        distance = math.dist(self._from, self._to)
        share = min(1.0, (now - self._sets_off) * self.habits.speed / distance) if distance else 1.0
        return Angles(
            *(start + (end - start) * share for start, end in zip(self._from, self._to, strict=True))
        )

    def picture(self, now: float) -> Path:
        return self.angles(now).picture(self.sitting)

    def frame(self, now: float) -> bytes:
        return self.picture(now).read_bytes()

    def _react(self, habits: Habits, now: float) -> None:
        self._next = habits.angles(self._prompt), now + self._random.uniform(*habits.reaction)


def sittings(turns: Path, series: str) -> list[Path]:
    """Each person's folder for one series: "1" enrols and "2" checks in."""
    return sorted(turns.glob(f"*/{series}/"))


def missing_pictures(folders: Iterable[Path]) -> list[Path]:
    """The pictures that a student may need and these sittings lack."""
    needed = (pose.picture(sitting) for sitting, pose in product(folders, POSES))
    return [picture for picture in needed if not picture.is_file()]


def _nearest(angle: float, limit: int) -> int:
    return max(-limit, min(limit, round(angle / STEP) * STEP))
