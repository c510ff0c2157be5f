from django.urls import path

from faceapp.accounts.views import entrance

app_name = "accounts"
urlpatterns = [
    path("set-up/<token>/", entrance.set_up, name="set_up"),
    path("enter/<token>/", entrance.enter, name="enter"),
    path("join/", entrance.join, name="join"),
    path("join/<code>/", entrance.accept, name="accept"),
]
