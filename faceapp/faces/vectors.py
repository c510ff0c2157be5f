"""Reading templates out of pgvector."""

from collections.abc import Iterable

import numpy as np
from django.db import connection

from faceapp.faces import pack
from faceapp.faces.services.permits import Permit
from faceapp.vision.geometry import Vector
from faceapp.vision.templates import Template

# In pgvector's wire format, since a class's vectors take many times longer to parse as text.
_VECTORS = """
SELECT person_id, vector_send(vector), (
    SELECT array_agg(vector_send(vector) ORDER BY id) FROM faces_addition WHERE template_id = template.id
)
FROM faces_template template
WHERE person_id = ANY(%s::bigint[]) AND model_id = %s
"""


def load(permits: Iterable[Permit]) -> dict[Permit, Template]:
    """The templates that these permits cover, of the current pack only."""
    of_person = {permit.person_id: permit for permit in permits}
    with connection.cursor() as cursor:
        cursor.execute(_VECTORS, [list(of_person), pack.current().model_id])
        rows = cursor.fetchall()
    if not rows:
        return {}
    enrolled = _parse([vector for _, vector, _ in rows])
    return {
        of_person[person_id]: Template(vector, tuple(_parse(added)) if added else ())
        for (person_id, _, added), vector in zip(rows, enrolled, strict=True)
    }


def _parse(vectors: list[bytes]) -> Vector:
    """A row for each. The wire format is four bytes of header, then big-endian floats."""
    return np.frombuffer(b"".join(vectors), ">f4").reshape(len(vectors), -1)[:, 1:].astype(np.float32)
