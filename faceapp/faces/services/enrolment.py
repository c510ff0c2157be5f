from collections.abc import Sequence
from contextlib import suppress

from django.db.models import Case, FloatField, When
from pgvector.django import MaxInnerProduct

from faceapp.audit import services as audit
from faceapp.faces import pack
from faceapp.faces.models import Duplicate, FaceUse, Purpose, Template, Use
from faceapp.faces.services import permits
from faceapp.faces.services.permits import Permit
from faceapp.vision import templates

# One face on more accounts than this is already plain to see.
MOST_FLAGS = 10


def enrol(permit: Permit, samples: Sequence[templates.Sample]) -> Template:
    """Save the template of these views of one face, in place of any earlier one."""
    with permits.held(permit):
        replaced, _ = Template.objects.filter(person=permit.person_id).only("pk").delete()
        template = Template.objects.create(
            person_id=permit.person_id, model_id=pack.current().model_id, vector=templates.fuse(samples)
        )
        FaceUse.objects.create(person=template.person, purpose=Purpose.ENROLMENT, matched=True)
        audit.record(
            "face.enrolled",
            actor=template.person,
            subject=template.person,
            model=template.model_id,
            again=bool(replaced),
        )
    # After the commit, so that of two accounts enrolling at once the later sees the earlier.
    flag_duplicates(template)
    return template


def flag_duplicates(template: Template) -> None:
    """Flag the accounts that have this face too. Both sides must have agreed to identification."""
    own = permits.permit(template.person, Use.IDENTIFY)
    if own is None:
        return
    # PostgreSQL may test the conditions in any order, and refuses vectors of different lengths.
    same_model = When(model_id=template.model_id, then=MaxInnerProduct("vector", template.vector))
    alike = (
        Template.objects.alias(distance=Case(same_model, output_field=FloatField()))
        .filter(distance__lte=-pack.current().thresholds.verify)
        .exclude(pk=template.pk)
    )
    people = list(alike.values_list("person", flat=True))
    consents = permits.enrolled(Use.IDENTIFY).filter(person__in=people)
    for person_id, consent_id in consents.values_list("person", "pk")[:MOST_FLAGS]:
        _flag(own, Permit(person_id, consent_id, Use.IDENTIFY))


def _flag(one: Permit, other: Permit) -> None:
    # Locking in one order keeps two enrolments that find each other from deadlocking.
    first, second = sorted([one, other])
    with suppress(permits.ConsentEnded), permits.held(first), permits.held(second):
        older, newer = Template.objects.filter(person__in=[one.person_id, other.person_id]).order_by("pk")
        if Duplicate.objects.get_or_create(newer=newer, older=older)[1]:
            audit.record("face.duplicate", subject=newer.person, other=older.person_id)
