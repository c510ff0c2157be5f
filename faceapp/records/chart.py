"""Where the parts of the trend chart go, as percentages of its width and height."""

from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from faceapp.records.rates import Rate

MOST_WEEKS = 52
LEVELS = 4


@dataclass(frozen=True)
class Point:
    monday: date
    percent: int
    x: str
    y: str


@dataclass(frozen=True)
class Trend:
    points: list[Point]
    levels: list[tuple[int, str]]
    required_y: str | None

    @property
    def segments(self) -> list[tuple[Point, Point]]:
        return list(pairwise(self.points))


def trend(weeks: dict[date, Rate], required_percent: int = 0) -> Trend | None:
    percents = {monday: rate.percent or 0 for monday, rate in list(weeks.items())[-MOST_WEEKS:]}
    if not percents:
        return None
    # The scale starts at the round figure under the lowest line, so that a fall of a few points shows.
    lowest = min(*percents.values(), required_percent or 100)
    floor = max((lowest - 1) // 20 * 20, 0)
    first, days = min(percents), (max(percents) - min(percents)).days

    def x(monday: date) -> str:
        return f"{(monday - first).days / days if days else 0.5:.1%}"

    def y(percent: int) -> str:
        return f"{(100 - percent) / (100 - floor):.1%}"

    return Trend(
        [Point(monday, percent, x(monday), y(percent)) for monday, percent in percents.items()],
        [(level, y(level)) for level in range(floor, 101, (100 - floor) // LEVELS)],
        y(required_percent) if required_percent else None,
    )
