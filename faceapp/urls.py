from django.urls import include, path

urlpatterns = [
    path("", include("faceapp.dashboard.urls")),
    path("", include("faceapp.checkin.urls")),
    path("", include("faceapp.attendance.urls")),
    path("", include("faceapp.records.urls")),
    path("", include("faceapp.courses.urls")),
    path("", include("faceapp.faces.urls")),
    path("", include("faceapp.privacy.urls")),
    path("", include("faceapp.accounts.urls")),
    path("", include("faceapp.ops.urls")),
    path("accounts/", include("faceapp.accounts.allauth_urls")),
]
