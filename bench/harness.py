"""What the benchmarks share: processes on loopback, a provider, a node, and load."""

import json
import os
import random
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase
from typing import Any
from urllib.request import Request, urlopen

ROOT = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("PROMPTGATE", ROOT / "target/dist/promptgate"))
PASSWORD = "a long enough password"
SYSTEM = "Sort each support ticket, and answer with billing, bug or account.\n" * 30
TICKET = "I was charged twice."
ANSWER = {
    "id": "chatcmpl-1",
    "object": "chat.completion",
    "created": 1,
    "model": "m",
    "choices": [
        {
            "index": 0,
            "message": {"role": "assistant", "content": "billing"},
            "finish_reason": "stop",
        }
    ],
    "usage": {"prompt_tokens": 500, "completion_tokens": 1, "total_tokens": 501},
}
RELEASES = "/api/v1/prompt-quality/releases"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def wait_until(holds: Callable[[], object], seconds: float = 120, pause: float = 0.005) -> None:
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            raise TimeoutError(holds)
        time.sleep(pause)


def is_open(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@dataclass
class Process:
    handle: "subprocess.Popen[bytes]"
    port: int

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.handle.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def mebibytes(self, figure: str = "VmRSS") -> float:
        status = Path(f"/proc/{self.handle.pid}/status").read_text()
        return int(status.partition(f"{figure}:")[2].split()[0]) / 1024

    def stop(self) -> None:
        self.handle.terminate()
        self.handle.wait()


class Bench(ExitStack):
    """A temporary folder. The processes that were started in it end with it."""

    def __init__(self) -> None:
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="promptgate-bench-")))

    def start(self, command: Sequence[str | Path], port: int, **options: Any) -> Process:
        options.setdefault("cwd", self.folder)
        process = Process(subprocess.Popen(command, stdout=subprocess.DEVNULL, **options), port)
        self.callback(process.stop)
        wait_until(lambda: not port or is_open(port))
        return process

    def nginx(self, location: str, upstream: str = "", port: int = 0) -> Process:
        port = port or free_port()
        forever = "keepalive_requests 1000000000;"
        upstream = upstream and f"upstream next {{ server {upstream}; keepalive 64; {forever} }}"
        settings = self.folder / f"nginx-{port}.conf"
        settings.write_text(f"""daemon off; master_process off; pid {settings}.pid;
            events {{ worker_connections 20000; }}
            http {{ access_log off; default_type application/json; {forever} {upstream}
              client_max_body_size 0; client_body_buffer_size 8m;
              server {{ listen 127.0.0.1:{port}; location / {{ {location} }} }} }}""")
        return self.start(["/usr/sbin/nginx", "-e", "stderr", "-c", settings], port)

    def provider(self, port: int = 0) -> Process:
        return self.nginx(f"return 200 '{json.dumps(ANSWER)}';", port=port)

    def proxy(self, to: int, more: str = "") -> Process:
        location = 'proxy_pass http://next; proxy_http_version 1.1; proxy_set_header Connection "";'
        return self.nginx(location + more, upstream=f"127.0.0.1:{to}")

    def reading_provider(self) -> Process:
        """The other answers before it has read a long body, which would cost its caller the connection."""
        without_body = 'proxy_pass_request_body off; proxy_set_header Content-Length "";'
        return self.proxy(self.provider().port, without_body)


class Node:
    """A workspace with an admin, and the server that runs in it."""

    process: Process

    def __init__(self, bench: Bench, name: str, provider: int, settings: str = "") -> None:
        self.bench, self.folder, self.token, self.port = bench, bench.folder / name, "", free_port()
        base_url = f"http://127.0.0.1:{provider}/v1"
        providers = {"mock": {"kind": "openai", "base-url": base_url}}
        self.write("promptgate.yaml", f"providers: {json.dumps(providers)}\n{settings}")
        self.token = self.run("user add admin --role admin --password-stdin --with-token", PASSWORD)
        self.app_token = self.run("token create --user admin --scope runtime")

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def environment(self) -> dict[str, str]:
        return {
            "PROMPTGATE_URL": self.url,
            "PROMPTGATE_TOKEN": self.token,
        }

    def write(self, path: str, text: str) -> None:
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(text)

    def run(self, line: str, typed: str = "") -> str:
        command = [str(BINARY), *line.split()]
        return subprocess.check_output(
            command, cwd=self.folder, env=self.environment, input=typed, text=True
        ).strip()

    def serve(self) -> None:
        command = [str(BINARY), "serve", "--listen", f"127.0.0.1:{self.port}"]
        self.process = self.bench.start(command, self.port, cwd=self.folder, env=self.environment)
        self.fetch("/readyz")

    def twin(self) -> "Node":
        """A second server in the same workspace."""
        other = copy(self)
        other.port = free_port()
        other.serve()
        return other

    def fetch(self, path: str, body: object = None) -> bytes:
        data = None if body is None else json.dumps(body).encode()
        request = Request(self.url + path, data, {"Authorization": f"Bearer {self.token}"})
        with urlopen(request, timeout=600) as response:
            return bytes(response.read())

    def call(self, path: str, body: object = None) -> Any:
        return json.loads(self.fetch(path, body))

    def backlog(self) -> int:
        """The packages that wait for the inspector."""
        return int(self.call("/api/v1/prompt-inspection/overview")["backlog"])

    def freeze(self, key: str, version: str) -> None:
        budget = "{max-input-tokens: 1000000, token-counting: estimate, cache: off, compaction: refuse}"
        front = f"model: mock/m\nbudget: {budget}\nscenario-families: [QUALITY]"
        sections = f"=== SYSTEM ===\n{SYSTEM}{key} {version}\n=== USER ===\n{{{{ ticket }}}}"
        self.write(f"prompts/{key}.md", f"---\n{front}\n---\n{sections}")
        self.run(f"freeze {key} {version} -m Benchmark")

    def activate(self, key: str) -> None:
        move = {"promptKey": key, "promptVersion": "v1", "targetReleaseStatus": "ACTIVE"}
        self.call(f"{RELEASES}/transition", move | {"rationale": "Benchmark"})

    def start_canary(self, key: str) -> None:
        """Leaves v1 ACTIVE, and v2 under a guard that holds it at 10%."""
        self.freeze(key, "v1")
        self.freeze(key, "v2")
        cases = "".join(f"Ticket {number},billing\n" for number in range(20))
        self.write(f"prompts/suites/{key}.csv", f"ticket,expected\n{cases}")
        self.write(f"prompts/suites/{key}.yaml", "guard: { steps: [10, 50], min-time: 12h }")
        self.run("push")
        self.activate(key)
        self.run(f"eval {key} v2")
        self.run(f"release {key} v2 --to SHADOW -m Benchmark")
        self.run(f"release {key} v2 --to CANARY --guard -m Benchmark")

    def gateway(self, keys: Sequence[str]) -> "Target":
        bodies = [{"model": f"prompt/{key}", "promptgate": asked} for key, asked in requests(keys)]
        return Target(self.process, f"{self.url}/v1/chat/completions", bodies, self.app_token)

    def chat(self, more: dict[str, Any], route: str = "chat/completions") -> "Target":
        """Of 20 users, since each body may be large."""
        bodies = [{"model": "prompt/triage", "promptgate": asked} | more for _, asked in requests(["triage"])]
        return Target(self.process, f"{self.url}/v1/{route}", bodies[:20], self.app_token)

    def render(self, keys: Sequence[str]) -> "Target":
        bodies = [{"promptKey": key} | asked for key, asked in requests(keys)]
        return Target(self.process, f"{self.url}/api/v1/render", bodies, self.app_token)


def conversation(kilobytes: int, seed: int = 0) -> list[dict[str, str]]:
    """Turns of 1 KB in lines of made-up words. A longer one starts as a shorter one does."""
    chance = random.Random(seed)
    words = ["".join(chance.choices(ascii_lowercase, k=chance.randint(2, 9))) for _ in range(5000)]

    def said() -> str:
        return "\n".join(" ".join(chance.choices(words, k=40)) for _ in range(5))[:1000]

    return [{"role": ("user", "assistant")[turn % 2], "content": said()} for turn in range(kilobytes)]


def with_tools(turns: list[dict[str, str]]) -> list[dict[str, Any]]:
    """As an agent has it: what the assistant says comes with a call, and the rest is their results."""

    def turn(number: int, said: str) -> dict[str, Any]:
        if number % 2 == 0:
            return {"role": "tool", "tool_call_id": f"call_{number - 1}", "content": said}
        function = {"name": "look_up", "arguments": json.dumps({"page": number})}
        call = {"id": f"call_{number}", "type": "function", "function": function}
        return {"role": "assistant", "content": said, "tool_calls": [call]}

    return [turns[0], *(turn(number, it["content"]) for number, it in enumerate(turns[1:], 1))]


def requests(keys: Sequence[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Of 2,000 users in 20 tenants."""
    for number in range(2000):
        event = {"userId": f"u{number}", "tenantId": f"t{number % 20}"}
        yield keys[number % len(keys)], {"variables": {"ticket": TICKET}, "event": event}


@dataclass
class Figures:
    requests: int
    cpu_micros: float
    p99_millis: float


@dataclass
class Target:
    process: Process
    url: str
    bodies: Sequence[object]
    token: str = "none"
    connections: int = 16

    def load(self, seconds: int) -> Figures:
        """Sends the bodies in turn."""
        with tempfile.NamedTemporaryFile("w") as bodies:
            bodies.write("".join(json.dumps(body) + "\n" for body in self.bodies))
            bodies.flush()
            script = ["--script", str(ROOT / "bench/load.lua"), self.url, bodies.name, self.token]
            before = self.process.cpu_seconds()
            options = ["-t1", f"-c{self.connections}", f"-d{seconds}s", "--timeout=60s"]
            report = subprocess.check_output(["wrk", *options, *script])
        count, failures, p99 = map(int, report.split()[-3:])
        if failures:
            raise RuntimeError(f"{failures} of {count} requests to {self.url} failed")
        return Figures(count, (self.process.cpu_seconds() - before) / count * 1e6, p99 / 1e3)


@contextmanager
def stopwatch(into: list[float]) -> Iterator[None]:
    """Appends milliseconds."""
    started = time.perf_counter()
    yield
    into.append((time.perf_counter() - started) * 1e3)
