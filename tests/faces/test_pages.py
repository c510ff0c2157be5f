"""The consent and privacy pages in a real browser."""

from playwright.sync_api import expect

from faceapp.faces.models import Template
from faceapp.faces.services import enrolment, permits
from faceapp.vision.templates import Sample
from tests.support.browser import PHONE, assert_accessible
from tests.support.faces import made_up_face


def test_from_turning_faces_on_to_a_minors_withdrawal(site, new_page, administrator, student):
    office = new_page(administrator)
    office.goto(site("faces:policy"))
    office.get_by_label("Who is responsible for the data").fill("Example College")
    office.get_by_label("Contact for questions").fill("dpo@example.edu")
    office.get_by_label("impact assessment").check()
    office.get_by_role("button", name="Turn face features on").click()
    expect(office.get_by_text("What students read")).to_be_visible()
    office.goto(site("faces:guardians", student.pk))
    office.get_by_role("button", name="Print a letter").click()

    guardian = new_page(viewport=PHONE)
    guardian.goto(office.locator("code").inner_text())
    assert_accessible(guardian)
    guardian.get_by_label("Check me in on my own device").check()
    guardian.get_by_label("Your name").fill("Yusuf Iqbal")
    guardian.get_by_role("button", name="I agree").click()
    expect(guardian.get_by_text("You agreed on")).to_be_visible()

    child = new_page(student, viewport=PHONE, color_scheme="dark")
    child.goto(site("faces:consent"))
    child.get_by_label("Check me in on my own device").check()
    child.get_by_role("button", name="I agree").click()
    expect(child).to_have_url(site("checkin:enrol"))
    enrolment.enrol(permits.permit(student), [Sample(made_up_face(1))])

    child.goto(site("privacy:my_data"))
    assert_accessible(child)
    child.get_by_role("link", name="Withdraw consent").click()
    child.get_by_role("button", name="Withdraw and delete my face").click()
    expect(child.get_by_text("Your face template is deleted.")).to_be_visible()
    assert not Template.objects.exists()
