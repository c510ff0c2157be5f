"""The part of django-allauth that Adsum uses, under the names that allauth looks up."""

from allauth.account import views as account
from django.urls import path

urlpatterns = [
    path("login/", account.login, name="account_login"),
    path("logout/", account.logout, name="account_logout"),
]
