"""Reading templates out of pgvector."""

import numpy as np
from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import BinaryField, Func, OuterRef

from faceapp.faces import pack
from faceapp.faces.models import Addition, ConsentQuerySet
from faceapp.faces.services.permits import Permit
from faceapp.vision.geometry import Vector
from faceapp.vision.templates import Template


def load(consents: ConsentQuerySet, use: str | None) -> dict[Permit, Template]:
    """The templates that these consents cover, of the current pack only."""
    additions = Addition.objects.filter(template=OuterRef("person__template")).order_by("pk")
    rows = consents.filter(person__template__model_id=pack.current().model_id).values_list(
        "person",
        "pk",
        _binary("person__template__vector"),
        ArraySubquery(additions.values_list(_binary("vector"))),
    )
    return {
        Permit(person_id, consent_id, use): Template(_parse(enrolled), tuple(map(_parse, added)))
        for person_id, consent_id, enrolled, added in rows
    }


def _binary(column: str) -> Func:
    """A class's vectors take many times longer to parse as text."""
    return Func(column, function="vector_send", output_field=BinaryField())


def _parse(binary: bytes) -> Vector:
    """pgvector's wire format: four bytes of header, then big-endian floats."""
    return np.frombuffer(binary, ">f4", offset=4).astype(np.float32)
