from celery import shared_task

from faceapp.attendance.services import lessons, tickets


@shared_task
def close_ended_lessons() -> None:
    lessons.close_ended()
    tickets.forget_old()
