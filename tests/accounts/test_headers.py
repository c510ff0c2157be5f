import os
import subprocess
import sys

from django.urls import reverse

from tests.support.cast import client_of


def test_pages_are_private(student):
    headers = client_of(student).get(reverse("accounts:account")).headers
    assert "no-store" in headers["Cache-Control"]
    assert "camera=(self)" in headers["Permissions-Policy"]
    assert headers["Referrer-Policy"] == "same-origin"
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]


def test_an_https_address_alone_passes_the_deployment_checks():
    check = [sys.executable, "-m", "faceapp", "check", "--deploy", "--fail-level", "WARNING"]
    variables = os.environ | {"ADSUM_SITE_URL": "https://attendance.example.edu", "ADSUM_SECRET_KEY": ""}
    del variables["DJANGO_ALLOW_ASYNC_UNSAFE"]
    result = subprocess.run(check, env=variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
