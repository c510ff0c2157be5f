"""The unpredictable order of moves that one attempt asks for."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise, product
from random import Random

from faceapp.vision.liveness.prompts import NODS, TURNS, Prompt

LENGTH = 4

Order = tuple[Prompt, ...]


@dataclass(frozen=True)
class Challenge:
    order: Order
    done: int = 0
    excused: Prompt | None = None
    """A nod that cannot be read on this person. It is no longer asked for, and no longer wrong."""

    @classmethod
    def draw(cls, random: Random) -> "Challenge":
        return cls(random.choice(orders()))

    @property
    def finished(self) -> bool:
        return self.done == len(self.order)

    @property
    def prompt(self) -> Prompt:
        return self.order[self.done]

    @property
    def previous(self) -> Prompt:
        return self.order[self.done - 1] if self.done else Prompt.CENTRE

    def allows(self, move: Prompt) -> bool:
        """Whether a move is harmless: on the way from the last answer to the next."""
        return move in (self.previous, Prompt.CENTRE, self.prompt, self.excused)

    def advanced(self) -> "Challenge":
        return replace(self, done=self.done + 1)

    def excusing(self, nod: Prompt, random: Random) -> "Challenge":
        """Draw the rest again without `nod`. One more move makes up for the smaller choice."""
        kept = self.order[: self.done + (self.prompt is not nod)]
        return Challenge(random.choice(orders(LENGTH + 1, kept, nod)), self.done, nod)


@cache
def orders(length: int = LENGTH, start: Order = (), without: Prompt | None = None) -> tuple[Order, ...]:
    """Every order with both turns, which show depth, and a nod, which three photos cannot answer.

    No move follows itself, so the head is never already where the next prompt wants it.
    """
    moves = [move for move in TURNS + NODS if move is not without]
    candidates = (start + rest for rest in product(moves, repeat=length - len(start)))
    return tuple(
        order
        for order in candidates
        if set(order) > set(TURNS) and all(move is not following for move, following in pairwise(order))
    )
