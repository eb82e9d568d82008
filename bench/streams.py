"""A provider that streams at a model's pace."""

import asyncio
import json
from threading import Thread

from harness import free_port

WORDS, PAUSE = 100, 0.02


def chunk(data: str) -> bytes:
    event = f"data: {data}\n\n".encode()
    return b"%x\r\n%b\r\n" % (len(event), event)


def piece(delta: dict[str, str], finish: str | None) -> bytes:
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    return chunk(json.dumps(head | {"choices": [choice]}))


WORD = piece({"content": "word "}, None)
END = piece({}, "stop") + chunk("[DONE]") + b"0\r\n\r\n"


class PacedProvider:
    """Runs on a thread of its own until the script ends."""

    def __init__(self, words: int = WORDS, pause: float = PAUSE) -> None:
        self.words, self.pause, self.port, self.sent = words, pause, free_port(), 0
        loop = asyncio.new_event_loop()
        loop.run_until_complete(asyncio.start_server(self.converse, "127.0.0.1", self.port, backlog=5000))
        Thread(target=loop.run_forever, daemon=True).start()

    async def converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).lower()
                await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
                await self.answer(writer)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    async def answer(self, writer: asyncio.StreamWriter) -> None:
        writer.write(
            b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"
        )
        for _ in range(self.words):
            writer.write(WORD)
            await writer.drain()
            self.sent += 1
            await asyncio.sleep(self.pause)
        writer.write(END)
