"""Memory and answers under bursts of large requests, and under ten times what the node can serve."""

import asyncio
import base64
import json
import random
import resource
import socket
import time
from collections import Counter
from dataclasses import dataclass, field

from harness import RELEASES, TICKET, Bench, Node, conversation, stopwatch, wait_until

STATUS = "/api/v1/evidence/status"
SETTINGS = "evidence: { sample-percent: 100 }"
SECONDS = 120


def request(node: Node, more: dict[str, object], variable: str = "0") -> bytes:
    ours = {"variables": {"ticket": TICKET, "more": "MORE"}}
    asked = json.dumps({"model": "prompt/triage", "promptgate": ours} | more).replace('"MORE"', variable)
    head = f"host: bench\r\nauthorization: Bearer {node.app_token}\r\ncontent-length: {len(asked)}"
    return f"POST /v1/chat/completions HTTP/1.1\r\n{head}\r\n\r\n{asked}".encode()


def requests(node: Node) -> dict[str, bytes]:
    image = base64.b64encode(random.Random(0).randbytes(5_250_000)).decode()
    part = {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{image}"}}
    nest = '{"":' * 50 + "0" + "}" * 50
    return {
        "small": request(node, {}),
        "100 KB": request(node, {"messages": conversation(100)}),
        "1 MB": request(node, {"messages": conversation(1000)}),
        "image": request(node, {"messages": [{"role": "user", "content": [part]}]}),
        "nested": request(node, {}, f"[{','.join([nest] * 4000)}]"),
    }


@dataclass
class Callers:
    node: Node
    outcomes: Counter[tuple[str, str]] = field(default_factory=Counter)
    slowest: dict[str, float] = field(default_factory=dict)

    async def send(self, kind: str, sent: bytes) -> None:
        """Sends all before it reads, as many clients do."""
        started, loop = time.monotonic(), asyncio.get_running_loop()
        with socket.socket() as connection:
            connection.setblocking(False)
            try:
                await loop.sock_connect(connection, ("127.0.0.1", self.node.port))
                await loop.sock_sendall(connection, sent)
                outcome = (await loop.sock_recv(connection, 1 << 16))[9:12].decode() or "no answer"
            except OSError as error:
                outcome = type(error).__name__
        self.outcomes[kind, outcome] += 1
        self.slowest[kind] = max(self.slowest.get(kind, 0), time.monotonic() - started)

    def answered(self) -> int:
        return sum(count for (_, outcome), count in self.outcomes.items() if outcome == "200")

    def report(self, what: str) -> None:
        status, process = self.node.call(STATUS), self.node.process
        print(f"{what}: peak {process.mebibytes('VmHWM'):.0f} MiB")
        for kind, seconds in self.slowest.items():
            counts = {outcome: count for (own, outcome), count in self.outcomes.items() if own == kind}
            print(f"  {kind}: {counts}, the slowest in {seconds:.1f} s")
        print(f"  {self.answered()} answered, {status['packages']} sealed, {status['gaps']} gaps")
        wait_until(lambda: not self.node.backlog(), 600, 1)
        time.sleep(10)
        print(
            f"  afterwards {process.mebibytes():.0f} MiB, with a peak of {process.mebibytes('VmHWM'):.0f}",
            flush=True,
        )


def fresh(bench: Bench) -> Callers:
    node = Node(bench, "node", bench.reading_provider().port, SETTINGS)
    node.serve()
    node.start_canary("triage")
    print(f"at first {node.process.mebibytes():.0f} MiB")
    return Callers(node)


async def roll_back(node: Node, after: float) -> None:
    await asyncio.sleep(after)
    times: list[float] = []

    def call() -> None:
        with stopwatch(times):
            node.call(f"{RELEASES}/rollback", {"promptKey": "triage", "reason": "Benchmark"})

    await asyncio.to_thread(call)
    print(f"a rollback in the middle took {times[0]:.0f} ms")


async def burst(callers: Callers, kind: str, count: int) -> None:
    sent = requests(callers.node)[kind]
    await asyncio.gather(roll_back(callers.node, 1), *(callers.send(kind, sent) for _ in range(count)))
    callers.report(f"{count} at once")


async def flood(callers: Callers) -> None:
    bodies, chance = requests(callers.node), random.Random(0)

    async def send_one() -> None:
        [kind] = chance.choices(list(bodies), weights=[70, 20, 5, 3, 2])
        await callers.send(kind, bodies[kind])

    async def one_after_another(until: float) -> None:
        while time.monotonic() < until:
            await send_one()

    await asyncio.gather(*(one_after_another(time.monotonic() + 20) for _ in range(16)))
    rate = callers.answered() / 20
    print(f"16 callers get {rate:.0f} answers a second")
    # Each is sent at its time, whether or not the ones before have been answered.
    started = time.monotonic()
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(roll_back(callers.node, SECONDS / 2))
        for number in range(int(10 * rate * SECONDS)):
            if (early := started + number / (10 * rate) - time.monotonic()) > 0 or number % 20 == 0:
                await asyncio.sleep(max(early, 0))
            tasks.create_task(send_one())
        print(f"sent ten times as many for {time.monotonic() - started:.0f} s")
    callers.report("with those before")


def main() -> None:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    for kind, count in [("image", 300), ("nested", 100)]:
        with Bench() as bench:
            asyncio.run(burst(fresh(bench), kind, count))
    with Bench() as bench:
        asyncio.run(flood(fresh(bench)))


if __name__ == "__main__":
    main()
