import asyncio
import json

from asgiref.testing import ApplicationCommunicator

from faceapp.checkin.consumers.frames import FrameSocket


class Crashing(FrameSocket):
    channel_layer_alias = "none"

    async def welcome(self):
        return True

    async def converse(self):
        raise KeyError


def test_a_crash_asks_for_another_try_and_closes_the_socket():
    async def listen():
        socket = ApplicationCommunicator(Crashing.as_asgi(), {"type": "websocket"})
        await socket.send_input({"type": "websocket.connect"})
        return [await socket.receive_output(timeout=20) for _ in range(3)]

    _, ending, closing = asyncio.run(listen())

    assert json.loads(ending["text"]).items() >= {"outcome": "retry", "reason": "fault"}.items()
    assert closing["type"] == "websocket.close"
