"""What a person is asked to do, and how a pose is read as an answer."""

from enum import StrEnum

from faceapp.vision.pose import Pose

# Degrees from the resting pose. The mesh reads a real 30° turn as 17° or more, and a 30° nod as about 15°.
TURN = 15.0
NOD = 8.0
# Turning drags the mesh's pitch along, so a nod is read only near the middle.
NOD_MAX_YAW = 13.0


class Prompt(StrEnum):
    """Left and right are the person's own, which are also the screen's in a mirrored preview."""

    CENTRE = "centre"
    LEFT = "left"
    RIGHT = "right"
    UP = "up"
    DOWN = "down"


TURNS = (Prompt.LEFT, Prompt.RIGHT)
NODS = (Prompt.UP, Prompt.DOWN)


def answer(pose: Pose, rest: Pose) -> Prompt:
    """The one prompt that a pose answers, in frames that are not mirrored.

    The same reading decides right and wrong moves, so no move is small enough to be tried for free.
    """
    yaw, pitch = pose.yaw - rest.yaw, pose.pitch - rest.pitch
    if abs(yaw) >= TURN:
        return Prompt.RIGHT if yaw > 0 else Prompt.LEFT
    if abs(pitch) >= NOD and abs(yaw) <= NOD_MAX_YAW:
        return Prompt.UP if pitch > 0 else Prompt.DOWN
    return Prompt.CENTRE
