"""Fields that several forms share."""

from functools import cache
from zoneinfo import available_timezones

from django import forms
from django.utils.translation import gettext_lazy as _


class ShowablePassword(forms.PasswordInput):
    """Seeing it catches a slip as well as typing it twice does, with less typing on a phone."""

    template_name = "accounts/showable_password.html"


@cache
def time_zones() -> list[tuple[str, str]]:
    places = sorted(name for name in available_timezones() if "/" in name and not name.startswith("Etc/"))
    return [(name, name.replace("_", " ")) for name in ["UTC", *places]]


def stay() -> forms.BooleanField:
    return forms.BooleanField(
        label=_("Stay signed in for the term"), help_text=_("Only on your own device."), required=False
    )


def code_input(style: str = "code") -> forms.TextInput:
    typing = {"autocomplete": "one-time-code", "autocapitalize": "characters", "spellcheck": "false"}
    return forms.TextInput({"class": style, "autofocus": True, **typing})


def new_password() -> forms.CharField:
    return forms.CharField(
        label=_("Choose a password"),
        help_text=_("At least 10 characters. A few unrelated words are easy to remember and hard to guess."),
        strip=False,
        max_length=1000,
        widget=ShowablePassword(
            {"autocomplete": "new-password", "autocapitalize": "none", "spellcheck": "false"}
        ),
    )
