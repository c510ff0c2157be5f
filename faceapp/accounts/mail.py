import logging

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.template.loader import render_to_string

logger = logging.getLogger(__name__)


def notify(address: str, template: str, **context: object) -> None:
    """Send on commit a template whose first line is the subject. A failure stops nothing."""
    if not (address and settings.MAIL_CONFIGURED):
        return
    text = render_to_string(f"accounts/mail/{template}.txt", {"site_url": settings.SITE_URL, **context})
    subject, body = text.strip().split("\n", 1)

    def send() -> None:
        try:
            send_mail(subject, body.strip(), None, [address])
        except OSError as error:
            logger.warning("The mail server took no %s e-mail: %s.", template, type(error).__name__)

    transaction.on_commit(send)
