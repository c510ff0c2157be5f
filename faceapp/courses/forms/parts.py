"""What the forms of this app share."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.utils.translation import gettext as _

from faceapp.accounts.refusal import Refusal
from faceapp.courses.models import Course, Group


class DayField(forms.DateField):
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    default_validators = [MinValueValidator(date(2000, 1, 1)), MaxValueValidator(date(2099, 12, 31))]


class ClockField(forms.TimeField):
    widget = forms.TimeInput({"type": "time"}, "%H:%M")


def offer_groups(form: forms.BaseForm, course: Course, none: str) -> None:
    """A course without groups is not asked about them."""
    groups = course.groups.order_by("name")
    if groups.exists():
        form.fields["group"] = forms.ModelChoiceField[Group](
            groups, label=_("Group"), empty_label=none, required=False
        )
    else:
        form.fields.pop("group", None)


def check_order(form: forms.BaseForm, first: str, last: str) -> None:
    values: dict[str, Any] = form.cleaned_data
    start, end = values.get(first), values.get(last)
    if start is None or end is None:
        return
    if isinstance(start, date) and end < start:
        form.add_error(last, _("This cannot be before the first day."))
    elif not isinstance(start, date) and end <= start:
        form.add_error(last, _("The end must be after the start."))


@contextmanager
def refusal_shown_on(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    """Show a service's "no" on the form, so that nothing has to be typed again."""
    try:
        yield
    except Refusal as refusal:
        form.add_error(field, str(refusal))
