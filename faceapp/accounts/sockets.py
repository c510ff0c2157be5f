"""A socket outlives the request that opened it, so it has to ask again whether its sign-in still stands."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from asgiref.sync import async_to_sync
from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer
from channels.layers import get_channel_layer
from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.db import transaction
from django.utils.crypto import constant_time_compare
from redis import RedisError

from faceapp.accounts.models import User
from faceapp.accounts.sessions import SessionStore

logger = logging.getLogger(__name__)


class Socket(AsyncWebsocketConsumer):
    """The base of the site's consumers."""

    async def __call__(self, *args: Any, **kwargs: Any) -> None:
        # Without the broker the socket just ends, and its page connects again or says so.
        with suppress(RedisError, OSError):
            await super().__call__(*args, **kwargs)

    async def dispatch(self, message: dict[str, Any]) -> None:
        # Channels' own waits for the database's thread before every message.
        await getattr(self, get_handler_name(message))(message)


def signed_in_user(scope: Mapping[str, Any]) -> User | None:
    """The person as they are now, or None after sign-out, expiry, a new password or deactivation."""
    session = SessionStore(scope["session"].session_key)
    person = User.objects.filter(pk=session.get(SESSION_KEY, 0), is_active=True).first()
    if person and constant_time_compare(session.get(HASH_SESSION_KEY, ""), person.get_session_auth_hash()):
        return person
    return None


def group_of(person_id: int) -> str:
    return f"person.{person_id}"


def recheck(person_id: int) -> None:
    """Tell the person's sockets that their access may have ended."""
    broadcast(group_of(person_id), "access.changed")


def broadcast(group: str, event: str) -> None:
    """Send once the transaction commits. The message may be lost, so no rule may rest on it alone."""

    def send() -> None:
        layer = get_channel_layer()
        assert layer is not None
        try:
            async_to_sync(layer.group_send)(group, {"type": event})
        except (RedisError, OSError):
            logger.warning("The broker is down, so no socket heard of %s.", event)

    transaction.on_commit(send)
