"""The frame workers' tasks. Each takes the name of a key: see `jobs`."""

from celery import shared_task

from faceapp.accounts.refusal import Refusal
from faceapp.checkin import work, worker
from faceapp.checkin.photo import tasks as photo_tasks  # noqa: F401 (Celery finds only this module)
from faceapp.checkin.services import results


@shared_task
def observe(key: str) -> None:
    work.OBSERVE.serve(key, _observe)


@shared_task
def enrol(key: str) -> None:
    work.ENROL.serve(key, results.enrol)


@shared_task
def verify(key: str) -> None:
    work.VERIFY.serve(key, results.verify)


@shared_task
def identify(key: str) -> None:
    work.IDENTIFY.serve(key, results.identify)


def _observe(frame: work.Frame) -> work.Seen:
    from faceapp.vision.pictures import (
        PictureError,
    )  # Web processes import this module, and must not load cv2.

    try:
        return work.Seen(*worker.observer().observe(frame.jpeg, frame.hint, frame.front))
    except PictureError as error:
        raise Refusal(str(error)) from None
