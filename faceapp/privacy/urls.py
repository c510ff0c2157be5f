from django.urls import path

from faceapp.privacy.views import own, school

app_name = "privacy"
urlpatterns = [
    path("my-data/", own.my_data, name="my_data"),
    path("my-data/download/", own.download_mine, name="download"),
    path("my-data/erase/", own.ask_for_erasure, name="ask_for_erasure"),
    path("school/privacy/", school.overview, name="overview"),
    path("people/<int:person_id>/data/", school.person, name="person"),
    path("people/<int:person_id>/data/download/", school.download_theirs, name="download_theirs"),
]
