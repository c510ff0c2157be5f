from playwright.sync_api import expect

from faceapp.records.tasks import warn_students
from tests.records.term import attend, give, read_xlsx
from tests.support.browser import PHONE, assert_accessible


def test_from_a_students_request_to_the_teachers_export(site, new_page, member, classmate, teacher):
    lessons = attend(member, "PAA")
    for lesson in lessons:
        give(classmate.memberships.get(), lesson, "P")
    warn_students()

    phone = new_page(member.student, viewport=PHONE, color_scheme="dark")
    phone.goto(site("records:mine"))
    phone.get_by_role("link", name="See the lessons").click()
    expect(phone.get_by_text("is 33%, and the course asks for 80%")).to_be_visible()
    assert_accessible(phone)
    phone.get_by_role("link", name="Ask").first.click()
    phone.get_by_label("Message to your teacher").fill("I was at the dentist")
    phone.get_by_role("button", name="Send the request").click()
    expect(phone.get_by_text("Not answered yet")).to_be_visible()

    page = new_page(teacher)
    page.goto(site("records:appeals", member.course_id))
    page.get_by_label("Reply").press("Enter")
    page.get_by_role("button", name="Accept").click()
    page.get_by_role("link", name="Register").click()
    expect(page.locator(".register").get_by_role("row", name="Sana")).to_contain_text("50%")
    assert_accessible(page)
    page.locator("a.sign[tabindex='0']").focus()
    for key in ("ArrowDown", "ArrowRight", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    page.wait_for_url(site("attendance:mark", lessons[1].pk, member.pk) + "?next=*")

    page.goto(site("records:export", member.course_id))
    with page.expect_download() as download:
        page.get_by_role("button", name="Download for Excel").click()
    assert read_xlsx(download.value.path().read_bytes())[1][12:] == ["Present", "Absent", "Excused"]
