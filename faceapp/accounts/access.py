from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from faceapp.accounts.models import User


def signed_in(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def staff(request: HttpRequest) -> User:
    user = signed_in(request)
    if not user.is_staff:
        raise Http404
    return user


def administrator(request: HttpRequest) -> User:
    user = signed_in(request)
    if not user.is_administrator:
        raise Http404
    return user


def managed_person(request: HttpRequest, person_id: int) -> User:
    administrator(request)
    return get_object_or_404(User.objects.listed(), pk=person_id)
