from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from faceapp.attendance import codes

moments = st.datetimes(datetime(2020, 1, 1), datetime(2100, 1, 1), timezones=st.just(UTC))  # noqa: DTZ001
lesson_ids = st.integers(1, 10**9)


@given(lesson_ids, moments, st.floats(0, 30))
def test_a_code_is_good_for_thirty_seconds_after_it_was_seen(lesson_id, seen, wait):
    code, later = codes.current(lesson_id, seen), seen + timedelta(seconds=wait)
    assert codes.token_is_good(lesson_id, code.token, later)
    assert codes.lesson_of(code.typed, [lesson_id], later) == lesson_id


@given(lesson_ids, moments, st.floats(45, 10**6) | st.floats(-(10**6), -15))
def test_a_code_is_good_neither_before_its_time_nor_after_its_grace(lesson_id, seen, wait):
    code, other_time = codes.current(lesson_id, seen), seen + timedelta(seconds=wait)
    assert not codes.token_is_good(lesson_id, code.token, other_time)
    assert codes.lesson_of(code.typed, [lesson_id], other_time) is None


@given(lesson_ids, moments)
def test_a_code_is_good_for_one_lesson(lesson_id, now):
    code = codes.current(lesson_id, now)
    assert not codes.token_is_good(lesson_id + 1, code.token, now)
    assert codes.lesson_of(code.typed, [lesson_id + 1, lesson_id], now) == lesson_id


@given(lesson_ids, moments, st.sampled_from(["", " ", "-", "\u00a0"]))
def test_letter_case_and_spacing_do_not_matter(lesson_id, now, gap):
    typed = codes.current(lesson_id, now).typed.lower()
    assert codes.lesson_of(f" {typed[:3]}{gap}{typed[3:]}\n", [lesson_id], now) == lesson_id
