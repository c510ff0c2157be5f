import pytest
from django.contrib.auth import get_user
from django.test import Client
from django.urls import reverse

from tests.support.cast import PASSWORD, make_user


def sign_in(client, login, password=PASSWORD, **extra):
    return client.post(reverse("account_login"), {"login": login, "password": password, **extra})


@pytest.mark.parametrize("login", ["Sana.IQBAL", "SANA@example.edu", "ab0042", " AB0042 "])
def test_any_of_a_persons_names_signs_them_in_in_any_case(db, login):
    sana = make_user("Sana", username="sana.iqbal", email="sana@example.edu", student_id="Ab0042")
    client = Client()
    assert client.get(reverse("account_login")).status_code == 200
    sign_in(client, login)
    assert get_user(client) == sana
