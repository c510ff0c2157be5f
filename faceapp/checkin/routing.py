from django.urls import path

from faceapp.checkin.consumers.kiosk import KioskConsumer
from faceapp.checkin.consumers.students import CheckInConsumer, EnrolmentConsumer

websocket_urlpatterns = [
    path("ws/enrol/", EnrolmentConsumer.as_asgi()),  # type: ignore[arg-type]
    path("ws/check-in/<int:lesson_id>/", CheckInConsumer.as_asgi()),  # type: ignore[arg-type]
    path("ws/kiosk/", KioskConsumer.as_asgi()),  # type: ignore[arg-type]
]
