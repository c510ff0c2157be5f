from django.urls import path

from faceapp.attendance.consumers import LessonConsumer

websocket_urlpatterns = [path("ws/lessons/<int:lesson_id>/", LessonConsumer.as_asgi(), name="lesson")]  # type: ignore[arg-type]
