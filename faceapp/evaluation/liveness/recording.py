"""A fixed recording of the victim, and the search for the order and timing that pass most often."""

import math
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise, product
from pathlib import Path
from random import Random

import numpy as np

from faceapp.evaluation.liveness.camera import film
from faceapp.evaluation.liveness.run import MAX_DELAY, run
from faceapp.evaluation.liveness.student import Habits
from faceapp.vision.geometry import Region
from faceapp.vision.liveness.observation import Evidence, Hint, Observation, Sighting
from faceapp.vision.liveness.outcome import Passed
from faceapp.vision.liveness.prompts import NODS, TURNS, Prompt
from faceapp.vision.pose import Pose

# Seconds for which a move is held: a flicker, a plain answer, and a wait that outlasts an unanswered nod.
HOLDS = (0.3, 1.0, 3.6)
# How many scripts enter each round of the search, and the share of the effort that each gets.
ROUNDS = ((2000, 0.08), (150, 0.5), (15, 3))
FLAWLESS = Evidence(np.ones(1, np.float32).tobytes(), quality=1, passive=1)


@dataclass(frozen=True)
class Script:
    """Moves, each held for its seconds, in a loop."""

    moves: tuple[Prompt, ...]
    seconds: tuple[float, ...]

    def at(self, time: float) -> Prompt:
        ends = list(accumulate(self.seconds))
        return self.moves[bisect(ends, time % ends[-1])]

    def __str__(self) -> str:
        return ", ".join(
            f"{move} {seconds} s" for move, seconds in zip(self.moves, self.seconds, strict=True)
        )


class Playback:
    """Holds the first picture until a move is asked for, then plays on whatever the prompts say."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._started: float | None = None

    def see(self, prompt: Prompt, now: float) -> None:
        if self._started is None and prompt is not Prompt.CENTRE:
            self._started = now

    def move(self, now: float) -> Prompt:
        return Prompt.CENTRE if self._started is None else self._script.at(now - self._started)

    def frame(self, now: float) -> bytes:
        return self.move(now).encode()


class Recording(Playback):
    def __init__(self, script: Script, sitting: Path) -> None:
        super().__init__(script)
        self._sitting = sitting

    def frame(self, now: float) -> bytes:
        return film(Habits().angles(self.move(now)).picture(self._sitting))


def best_script(random: Random, effort: int) -> Script:
    """Rehearse against the real state machine, with a head whose every move is read perfectly."""
    scripts = list(_scripts())
    random.shuffle(scripts)
    for entrants, share in ROUNDS:
        attempts = math.ceil(effort * share)
        scripts = sorted(scripts[:entrants], key=lambda script: -pass_rate(script, attempts, random))
    return scripts[0]


def pass_rate(script: Script, attempts: int, random: Random) -> float:
    runs = (
        run(Playback(script), _read_perfectly, 0.5, random, delay=random.uniform(0, MAX_DELAY))
        for _ in range(attempts)
    )
    return sum(isinstance(each.outcome, Passed) for each in runs) / attempts


def _scripts() -> Iterator[Script]:
    """The challenge is symmetric, so scripts that start left or up stand for all."""
    for moves in product((Prompt.LEFT, Prompt.UP), *[TURNS + NODS] * 5):
        if set(moves) > set(TURNS) and all(move is not following for move, following in pairwise(moves)):
            for first, second, rest in product(HOLDS[1:], HOLDS[1:], HOLDS):
                yield Script(moves, (first, second, *[rest] * 4))


def _read_perfectly(frame: bytes, hint: Hint, front: bytes | None) -> tuple[Observation, None]:
    tilt, pan = Habits().angles(Prompt(frame.decode()))
    # The mesh reads about half of a nod.
    seen = Sighting(Region(0, 0, 1, 0), Pose(pan, tilt / 2, 0))
    return Observation(
        hint.serial, seen, 1, depth=1, evidence=FLAWLESS if hint.wants(seen.pose) else None
    ), None
