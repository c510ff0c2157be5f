from tests.support.browser import assert_accessible


def test_a_signed_in_page_is_styled_and_accessible(site, new_page, teacher, lesson, worker):
    page = new_page(teacher)
    page.goto(site("dashboard:home"))
    assert page.url == site("dashboard:home")
    assert page.evaluate("document.styleSheets[0].cssRules.length") > 10
    assert_accessible(page)
    assert site.health() == {"database": True, "broker": True, "workers": 1, "face_check_in": True}
