"""Web processes import this module and must not load cv2, so each task imports its work when it runs."""

from celery import shared_task

from faceapp.checkin.photo import work


@shared_task
def find(key: str) -> None:
    from faceapp.checkin.photo import analysis

    work.FIND.serve(key, analysis.find)


@shared_task
def name(key: str) -> None:
    from faceapp.checkin.photo import analysis

    work.NAME.serve(key, analysis.name)
