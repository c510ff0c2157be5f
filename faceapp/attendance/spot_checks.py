"""Names to call aloud. Any route may be drawn, so being called tells the room nothing."""

from random import Random

from faceapp.attendance.models import BY_HAND, Mark, Method, Status
from faceapp.courses.models import Lesson

SIZE = 5
# How much likelier a mark is to be drawn when it says less about who came.
DOUBT = 4


def draw(lesson: Lesson, random: Random) -> list[Mark]:
    here = lesson.marks.filter(status__in=[Status.PRESENT, Status.LATE, Status.WAITING])
    checked_in = here.exclude(method__in=BY_HAND).select_related("member__student").order_by("pk")

    def place_in_draw(mark: Mark) -> float:
        proven = mark.method in (Method.FACE, Method.KIOSK) and not mark.new_face
        return random.expovariate(1 if proven else DOUBT)

    return sorted(sorted(checked_in, key=place_in_draw)[:SIZE], key=lambda mark: str(mark.member))
