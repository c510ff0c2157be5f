from celery import shared_task

from faceapp.faces.services import expiry
from faceapp.privacy.services import erased, retention


@shared_task
def sweep() -> None:
    expiry.sweep()
    retention.sweep()
    erased.bring_up_to_date()
