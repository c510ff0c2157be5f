from celery import shared_task

from faceapp.records.services import totals, warnings


@shared_task
def refresh_totals() -> None:
    totals.refresh()


@shared_task
def warn_students() -> None:
    warnings.raise_due()
    warnings.mail_unsent()
