"""Fields that several forms share."""

from functools import cache
from zoneinfo import available_timezones

from django import forms
from django.utils.translation import gettext_lazy as _


@cache
def time_zones() -> list[tuple[str, str]]:
    places = sorted(name for name in available_timezones() if "/" in name and not name.startswith("Etc/"))
    return [(name, name.replace("_", " ")) for name in ["UTC", *places]]


def stay() -> forms.BooleanField:
    return forms.BooleanField(
        label=_("Stay signed in for the term"), help_text=_("Only on your own device."), required=False
    )


def new_password(label: object = _("Choose a password")) -> forms.CharField:
    return forms.CharField(
        label=label,  # type: ignore[arg-type]
        help_text=_("At least 10 characters. A few unrelated words are easy to remember and hard to guess."),
        strip=False,
        max_length=1000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
