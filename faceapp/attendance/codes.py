"""Room codes. Each is derived from the site's secret, the lesson and the time, so none is stored."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.utils.crypto import constant_time_compare, salted_hmac

STEP_SECONDS = 15
GRACE_STEPS = 2
# No vowels, so a code spells no word, and nothing that looks like another sign from the back row.
ALPHABET = "34679CDFGHJKMNPRTVWX"
LENGTH = 6


@dataclass(frozen=True)
class RoomCode:
    typed: str
    # The QR code is checked before anyone signs in, so it is long enough to need no limit on guesses.
    token: str


def current(lesson_id: int, now: datetime) -> RoomCode:
    return _code(lesson_id, _step(now))


def seconds_left(now: datetime) -> float:
    return STEP_SECONDS - now.timestamp() % STEP_SECONDS


def token_is_good(lesson_id: int, token: str, now: datetime) -> bool:
    return any(constant_time_compare(code.token, token) for code in _good_codes(lesson_id, now))


def lesson_of(typed: str, lesson_ids: Iterable[int], now: datetime) -> int | None:
    """The first of these lessons whose code was typed, in any letter case and spacing."""
    typed = "".join(filter(str.isalnum, typed)).upper()
    for lesson_id in lesson_ids:
        if any(constant_time_compare(code.typed, typed) for code in _good_codes(lesson_id, now)):
            return lesson_id
    return None


def _step(now: datetime) -> int:
    return int(now.timestamp() // STEP_SECONDS)


def _good_codes(lesson_id: int, now: datetime) -> list[RoomCode]:
    return [_code(lesson_id, _step(now) - age) for age in range(GRACE_STEPS + 1)]


def _code(lesson_id: int, step: int) -> RoomCode:
    digest = salted_hmac("room code", f"{lesson_id}:{step}", algorithm="sha256").digest()
    number = int.from_bytes(digest[:16])
    typed = "".join(ALPHABET[number // len(ALPHABET) ** place % len(ALPHABET)] for place in range(LENGTH))
    return RoomCode(typed, digest[16:24].hex())
