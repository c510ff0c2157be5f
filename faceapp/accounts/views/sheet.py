import segno
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from faceapp.accounts.services.invitations import Slip


def invitation_sheet(request: HttpRequest, slips: list[Slip], back: str) -> HttpResponse:
    """Slips to print and cut apart. Answer the POST with it: the codes are not kept."""
    context = {
        "slips": [(slip, _qr_code(slip.url)) for slip in slips],
        "join_url": settings.SITE_URL + reverse("accounts:join"),
        "back": back,
    }
    return render(request, "accounts/sheet.html", context)


def _qr_code(url: str) -> str:
    # Trying all eight masks would take most of the time of a large sheet.
    return segno.make_qr(url, mask=2).png_data_uri(scale=4, border=4)
