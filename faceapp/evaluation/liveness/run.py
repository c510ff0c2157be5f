"""One attempt on a simulated clock, with the protocol that the page follows: one frame in flight."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Protocol

from faceapp.vision.liveness.attempt import Attempt
from faceapp.vision.liveness.observation import Hint, Observation
from faceapp.vision.liveness.outcome import Failed, Passed
from faceapp.vision.liveness.prompts import Prompt

MAX_DELAY = 0.3
SERVER_SECONDS = 0.02

Observe = Callable[[bytes, Hint, bytes | None], tuple[Observation, bytes | None]]


class Actor(Protocol):
    """Whatever is in front of the camera."""

    def see(self, prompt: Prompt, now: float) -> None: ...

    def frame(self, now: float) -> bytes: ...


@dataclass(frozen=True)
class Run:
    outcome: Passed | Failed
    seconds: float
    frames: int
    uploaded: int


def run(
    actor: Actor, observe: Observe, same_person: float, random: Random, *, delay: float, bits: float = 10e6
) -> Run:
    """`delay` is the network's round trip in seconds, and `bits` what it uploads in one."""
    attempt = Attempt(0, same_person, random)
    front = None
    captured = shown = 0.0
    frames = uploaded = 0
    while attempt.outcome is None:
        jpeg = actor.frame(captured)
        observation, new_front = observe(jpeg, attempt.hint, front if attempt.hint.needs_front else None)
        front = new_front or front
        frames, uploaded = frames + 1, uploaded + len(jpeg)
        shown = captured + delay + len(jpeg) * 8 / bits + SERVER_SECONDS
        attempt.observe(observation, shown - delay / 2)
        actor.see(attempt.prompt, shown)
        captured = max(shown, captured + attempt.interval)
    return Run(attempt.outcome, shown, frames, uploaded)
