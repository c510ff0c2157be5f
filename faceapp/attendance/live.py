"""Tells the pages that watch a lesson to fetch it again."""

import logging

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.db import transaction
from redis import RedisError

logger = logging.getLogger(__name__)


def group_of(lesson_id: int) -> str:
    return f"lesson.{lesson_id}"


def announce(lesson_id: int) -> None:
    def send() -> None:
        layer = get_channel_layer()
        assert layer is not None
        try:
            async_to_sync(layer.group_send)(group_of(lesson_id), {"type": "lesson.changed"})
        except (RedisError, OSError):
            # The mark is saved, and the pages also poll.
            logger.warning("The broker is down, so live pages lag.")

    transaction.on_commit(send)
