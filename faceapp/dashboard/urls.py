from django.urls import path

from faceapp.dashboard.views import audit_log, home

app_name = "dashboard"
urlpatterns = [
    path("", home.home, name="home"),
    path("school/audit/", audit_log.audit_log, name="audit"),
]
