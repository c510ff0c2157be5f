from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from faceapp.accounts.models import User
from faceapp.checkin.models import Kiosk

_CODE = {
    "class": "code",
    "autocomplete": "off",
    "autocapitalize": "characters",
    "spellcheck": "false",
    "autofocus": True,
}


class RoomCodeForm(forms.Form):
    code = forms.CharField(label=_("Room code"), max_length=20, widget=forms.TextInput(_CODE))


class PairingForm(forms.Form):
    code = forms.CharField(label=_("Pairing code"), max_length=20, widget=forms.TextInput(_CODE))


class KioskForm(forms.ModelForm[Kiosk]):
    class Meta:
        model = Kiosk
        fields = ["name", "room"]
        help_texts = {
            "name": _("For example, “Tablet by the door”."),
            "room": _(
                "As in the timetable. Left empty, the kiosk follows whichever of your lessons is open."
            ),
        }

    def __init__(self, owner: User, *args: Any) -> None:
        super().__init__(*args)
        if owner.is_administrator and not owner.taught_courses.exists():
            self.fields["room"].required = True
            self.fields["room"].help_text = _("As in the timetable. The kiosk follows the lesson open there.")
