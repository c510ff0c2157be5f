"""Limits on guessing, counted in PostgreSQL so that they hold across processes and restarts."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from faceapp.accounts.models import Tally


@dataclass(frozen=True)
class Limit:
    name: str
    tries: int
    period: timedelta

    @transaction.atomic
    def take(self, who: object) -> bool:
        """Count one try, or answer False when none is left. Take before trying, so parallel guesses count."""
        now = timezone.now()
        tally, _ = Tally.objects.select_for_update().get_or_create(
            key=f"{self.name}:{who}", defaults={"ends_at": now + self.period}
        )
        if tally.ends_at <= now:
            tally.count, tally.ends_at = 0, now + self.period
        if tally.count >= self.tries:
            return False
        tally.count += 1
        tally.save()
        return True

    def left(self, who: object) -> int:
        tally = Tally.objects.filter(key=f"{self.name}:{who}", ends_at__gt=timezone.now()).first()
        return self.tries - (tally.count if tally else 0)

    def give_back(self, who: object) -> None:
        """Uncount a try that turned out to be right."""
        Tally.objects.filter(key=f"{self.name}:{who}", count__gt=0).update(count=F("count") - 1)
