"""Tells the sockets that are capturing a face to stop. The locks in `permits` hold even if this is lost."""

import logging

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.db import transaction
from redis import RedisError

logger = logging.getLogger(__name__)

EVERYONE = "consent"


def group_of(person_id: int) -> str:
    return f"consent.{person_id}"


def stop_attempts(group: str) -> None:
    def send() -> None:
        layer = get_channel_layer()
        assert layer is not None
        try:
            async_to_sync(layer.group_send)(group, {"type": "consent.ended"})
        except (RedisError, OSError):
            logger.warning("The broker is down, so no attempt is running.")

    transaction.on_commit(send)
