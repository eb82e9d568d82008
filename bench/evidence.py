"""What an image and a turn of a conversation add to the database, and whether the inspector keeps up.

With no argument it runs on SQLite. For Postgres, with two nodes, give the URL of an empty database.
"""

import base64
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from harness import TICKET, Bench, Node, conversation, wait_until

POSTGRES = sys.argv[1] if sys.argv[1:] else ""
SETTINGS = "evidence: { sample-percent: 100 }\n" + (POSTGRES and f"database: {POSTGRES}\n")
STATUS = "/api/v1/evidence/status"
CONVERSATIONS = 100


def ask(node: Node, user: int, messages: object) -> None:
    ours = {"variables": {"ticket": TICKET}, "event": {"userId": f"u{user}"}}
    node.call("/v1/chat/completions", {"model": "prompt/triage", "promptgate": ours, "messages": messages})


def cpu_once_inspected(node: Node) -> float:
    wait_until(lambda: not node.backlog(), pause=1)
    return node.process.cpu_seconds()


def report(what: str, before: Any, after: Any) -> None:
    count = after["packages"] - before["packages"]
    text, disk = ((after[name] - before[name]) / count for name in ("packageBytes", "databaseBytes"))
    print(f"{what}: {text:.0f} bytes stored, and the database grew by {disk:.0f}")


def storage(node: Node) -> None:
    before = node.call(STATUS)
    for user in range(10):
        image = base64.b64encode(random.Random(user).randbytes(5_000_000)).decode()
        part = {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{image}"}}
        ask(node, user, [{"role": "user", "content": [part]}])
    report("an image of 5 MB", before, node.call(STATUS))

    talks = [conversation(71, seed) for seed in range(CONVERSATIONS)]
    for user, turns in enumerate(talks):
        ask(node, user, turns[:51])
    before, cpu_before = node.call(STATUS), cpu_once_inspected(node)
    for length in range(53, 72, 2):
        for user, turns in enumerate(talks):
            ask(node, user, turns[:length])
    after, cpu = node.call(STATUS), cpu_once_inspected(node) - cpu_before
    report("a turn that adds 2 KB to about 60 KB", before, after)
    print(
        f"  served, sealed and inspected in {1e3 * cpu / (after['packages'] - before['packages']):.1f} ms of CPU"
    )


def inspection(nodes: list[Node]) -> None:
    """The inspector has its default pause of 30 seconds."""
    before = nodes[0].call(STATUS)["packages"]
    for step in range(1, 13):
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda node: node.gateway(["triage"]).load(10), nodes))
        sealed = nodes[0].call(STATUS)["packages"] - before
        print(f"after {10 * step} s: {sealed} sealed, {nodes[0].backlog()} wait", flush=True)


def main() -> None:
    with Bench() as bench:
        nodes = [Node(bench, "first", bench.reading_provider().port, SETTINGS)]
        nodes[0].freeze("triage", "v1")
        nodes[0].serve()
        nodes[0].activate("triage")
        storage(nodes[0])
        if POSTGRES:
            nodes.append(nodes[0].twin())
        inspection(nodes)


if __name__ == "__main__":
    main()
