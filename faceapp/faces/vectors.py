"""Reading templates out of pgvector."""

from collections import defaultdict

import numpy as np
from django.db.models import BinaryField, Func, QuerySet

from faceapp.faces.models import Addition, Template
from faceapp.vision import templates
from faceapp.vision.geometry import Vector

# A class's vectors take many times longer to parse as text.
BINARY = Func("vector", function="vector_send", output_field=BinaryField())


def parse(binary: bytes) -> Vector:
    """pgvector's wire format: four bytes of header, then big-endian floats."""
    return np.frombuffer(binary, ">f4", offset=4).astype(np.float32)


def load(stored: QuerySet[Template]) -> dict[int, templates.Template]:
    """These templates, by their person's id."""
    rows = list(stored.values_list("pk", "person", BINARY))
    added = defaultdict(list)
    additions = Addition.objects.filter(template__in=stored.values("pk")).order_by("pk")
    for template_id, binary in additions.values_list("template", BINARY):
        added[template_id].append(parse(binary))
    return {person: templates.Template(parse(binary), tuple(added[pk])) for pk, person, binary in rows}
