from django.db import models
from django.utils import timezone


class Event(models.Model):
    """Something that happened. A trigger refuses every change to a row.

    People appear as bare ids, so erasing an account leaves nothing here that names them.
    """

    at = models.DateTimeField(default=timezone.now, db_index=True)
    action = models.CharField(max_length=60)
    actor_id = models.BigIntegerField(null=True, db_index=True)
    subject_id = models.BigIntegerField(null=True, db_index=True)
    details = models.JSONField(default=dict)

    class Meta:
        indexes = [models.Index(fields=["action", "-id"])]

    def __str__(self) -> str:
        return self.action
