"""The function that does each job."""

from faceapp.accounts.refusal import Refusal
from faceapp.checkin import work
from faceapp.checkin.photo import work as photo_work
from faceapp.checkin.services import results
from faceapp.checkin.worker import networks, photos
from faceapp.vision.pictures import PictureError


def register() -> None:
    work.OBSERVE.done_by(_observe)
    work.ENROL.done_by(results.enrol)
    work.VERIFY.done_by(results.verify)
    work.IDENTIFY.done_by(results.identify)
    photo_work.FIND.done_by(photos.find)
    photo_work.NAME.done_by(photos.name)


def _observe(frame: work.Frame) -> work.Seen:
    try:
        return work.Seen(*networks.observer().observe(frame.jpeg, frame.hint, frame.front))
    except PictureError as error:
        raise Refusal(str(error)) from None
