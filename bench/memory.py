"""Resident memory: idle, with 1,000 and 5,000 open streams, and over a soak of so many minutes (10)."""

import asyncio
import json
import resource
import sys

from harness import TICKET, Bench, Node
from streams import PacedProvider


async def listen(node: Node) -> asyncio.StreamWriter:
    """Returns after 20 words, with the stream still open."""
    asked = {
        "model": "prompt/triage",
        "stream": True,
        "promptgate": {"variables": {"ticket": TICKET}},
    }
    body = json.dumps(asked)
    headers = f"host: bench\r\nauthorization: Bearer {node.app_token}\r\ncontent-length: {len(body)}"
    reader, writer = await asyncio.open_connection("127.0.0.1", node.port)
    writer.write(f"POST /v1/chat/completions HTTP/1.1\r\n{headers}\r\n\r\n{body}".encode())
    for _ in range(20):
        await reader.readuntil(b"word ")
    return writer


async def with_open_streams(bench: Bench, provider: int, count: int) -> None:
    node = Node(bench, "streams", provider)
    node.freeze("triage", "v1")
    # The node starts under the usual soft limit, and this script needs more.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, most_files))
    node.serve()
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    node.activate("triage")
    streams = await asyncio.gather(*(listen(node) for _ in range(count)))
    print(f"{count} open streams, all being captured: {node.process.mebibytes():.0f} MiB")
    for stream in streams:
        stream.close()


def soak(bench: Bench, minutes: int) -> None:
    node = Node(bench, "soak", bench.provider().port)
    node.serve()
    node.start_canary("triage")
    print(f"idle: {node.process.mebibytes():.0f} MiB")
    for minute in range(1, minutes + 1):
        requests = node.gateway(["triage"]).load(60).requests
        print(f"minute {minute}, {requests} requests: {node.process.mebibytes():.0f} MiB", flush=True)


def main() -> None:
    for count in (1000, 5000):
        with Bench() as bench:
            asyncio.run(with_open_streams(bench, PacedProvider(words=1000, pause=0.5).port, count))
    with Bench() as bench:
        soak(bench, int(sys.argv[1]) if sys.argv[1:] else 10)


if __name__ == "__main__":
    main()
