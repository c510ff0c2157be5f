"""Whether later apps hold anything about a lesson or a member, found without importing them."""

from typing import TypeVar

from django.db.models import Exists, ManyToOneRel, Model, OuterRef, Q, QuerySet

Row = TypeVar("Row", bound=Model)


def held_still(rows: QuerySet[Row]) -> QuerySet[Row]:
    """Lock the rows, so that nothing comes to refer to them before the transaction ends."""
    # A statement of its own: only a later one can see the marks that this one had to wait for.
    list(rows.select_for_update().order_by("pk").values_list("pk"))
    return rows


def is_referred_to(model: type[Model]) -> Q:
    """True of the rows that a mark, an excuse or any other record points at."""
    condition = Q(pk__in=[])
    for relation in model._meta.get_fields(include_hidden=True):
        # A one-to-one row is a total worked out from the records, not a record itself.
        if isinstance(relation, ManyToOneRel) and relation.one_to_many:
            records = relation.field.model._base_manager.filter(**{relation.field.name: OuterRef("pk")})
            condition |= Q(Exists(records))
    return condition
