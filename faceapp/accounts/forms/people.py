from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password
from django.utils.translation import gettext_lazy as _

from faceapp.accounts.forms import fields
from faceapp.accounts.models import User


class DetailsForm(forms.ModelForm[User]):
    class Meta:
        model = User
        fields = ["given_name", "family_name", "email"]

    def clean_email(self) -> str:
        address: str = self.cleaned_data["email"].lower()
        if address and User.objects.filter(email=address).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError(_("Another account already has this address."))
        return address

    def clean(self) -> dict[str, Any] | None:
        if not (self.cleaned_data.get("given_name") or self.cleaned_data.get("family_name")):
            self.add_error("given_name", _("Give at least one name."))
        return super().clean()


class FirstAdministratorForm(DetailsForm):
    email = forms.EmailField(
        label=_("E-mail address"), help_text=_("You will sign in with it."), max_length=254
    )
    password = fields.new_password()

    def clean_password(self) -> str:
        typed = self.cleaned_data.copy()
        password: str = typed.pop("password")
        validate_password(password, User(**typed))
        return password
