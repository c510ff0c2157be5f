import re
from datetime import date, datetime, time, timedelta

from django import forms
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from faceapp.accounts.models import User
from faceapp.audit.models import Event

PEOPLE_MATCHED = 200


class AuditSearch(forms.Form):
    person = forms.CharField(label=_("Name, address or student number"), required=False, max_length=254)
    action = forms.CharField(label=_("Event, such as “consent”"), required=False, max_length=60)
    since = forms.DateField(label=_("From"), required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label=_("To"), required=False, widget=forms.DateInput({"type": "date"}))
    older_than = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def events(self) -> QuerySet[Event]:
        if not self.is_valid():
            return Event.objects.none()
        wanted, events = self.cleaned_data, Event.objects.order_by("-pk")
        if wanted["person"]:
            ids = list(User.objects.search(wanted["person"]).values_list("pk", flat=True)[:PEOPLE_MATCHED])
            events = events.filter(Q(actor_id__in=ids) | Q(subject_id__in=ids))
        events = events.filter(*(Q(action__contains=word) for word in words_of(wanted["action"])))
        if wanted["since"]:
            events = events.filter(at__gte=_midnight(wanted["since"]))
        if wanted["until"] and wanted["until"] < date.max:
            events = events.filter(at__lt=_midnight(wanted["until"] + timedelta(days=1)))
        if wanted["older_than"]:
            events = events.filter(pk__lt=wanted["older_than"])
        return events


def words_of(action: str) -> list[str]:
    return re.sub(r"[._]", " ", action.lower()).split()


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time.min, timezone.get_current_timezone())
