import re

import pytest
from django.urls import reverse

from tests.support.cast import client_of


def current_section(user, name, *args):
    page = client_of(user).get(reverse(name, args=args)).text
    (navigation,) = re.findall(r'<nav aria-label="Main">.*?</nav>', page, re.DOTALL)
    return re.findall(r'aria-current="\w+">(.*?)<', navigation)


@pytest.mark.parametrize(
    ("name", "section"),
    [("dashboard:home", "Today"), ("courses:create", "Courses"), ("dashboard:audit", "School")],
)
def test_one_section_is_current_on_each_of_its_pages(administrator, name, section):
    assert current_section(administrator, name) == [section]


def test_a_record_is_under_its_readers_own_section(teacher, member):
    assert current_section(teacher, "records:member", member.pk) == ["Courses"]
    assert current_section(member.student, "records:member", member.pk) == ["My record"]
