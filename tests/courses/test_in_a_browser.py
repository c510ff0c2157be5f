from pathlib import Path

from playwright.sync_api import expect

from tests.support.browser import PHONE, assert_accessible

LISTS = Path(__file__).parent / "lists"


def test_from_no_course_to_a_roster_and_a_timetable(new_page, site, teacher):
    page = new_page(teacher)
    page.goto(site("courses:list"))
    page.get_by_role("link", name="New course").click()
    page.get_by_label("Name").fill("Biology 101")
    page.keyboard.press("Enter")
    page.get_by_label("Class list").set_input_files(LISTS / "blackboard.xls")
    expect(page.get_by_role("cell", name="García Núñez")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("button", name="Print 5 invitations")).to_be_visible()

    page.get_by_role("checkbox", name="Anouk van Dijk").check()
    assert_accessible(page)
    page.get_by_role("button", name="Remove from the roster").click()
    expect(page.get_by_role("heading", name="4 students", exact=True)).to_be_visible()

    page.get_by_role("link", name="Timetable").click()
    page.get_by_label("Tue").check()
    page.get_by_label("Starts").fill("09:00")
    page.get_by_label("Ends").fill("10:30")
    page.get_by_role("button", name="Add to the timetable").click()
    expect(page.get_by_text("Tuesday 09:00–10:30").first).to_be_visible()
    assert_accessible(page)


def test_the_preview_asks_about_columns_encoding_and_the_missing(new_page, site, teacher, course, member):
    page = new_page(teacher, viewport=PHONE, color_scheme="dark")
    page.goto(site("courses:import", course.pk))
    file = {"name": "list.csv", "mimeType": "text/csv", "buffer": "ID;Name\n1;Иван Петров".encode("cp1251")}
    page.get_by_label("Class list").set_input_files(file)
    expect(page.get_by_text("Does “ID” hold student numbers?")).to_be_visible()
    page.get_by_label("ID", exact=True).select_option(label="Leave out")
    assert_accessible(page)
    page.get_by_role("button", name="Use these columns").click()
    expect(page.get_by_text("looks garbled")).to_be_visible()
    page.get_by_label("Encoding", exact=True).select_option(label="Cyrillic")
    expect(page.get_by_label("Keep them on the roster")).to_be_checked()
    page.get_by_label("Remove them").check()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("1 added, 0 changed, 1 removed")).to_be_visible()
    assert list(course.members.values_list("student__student_id", "student__given_name")) == [("", "Иван")]
