"""CPU and latency of a request, beside TensorZero and a bare nginx proxy, in so many rounds (9)."""

import os
import subprocess
import sys
from dataclasses import replace
from statistics import median

from harness import ROOT, SYSTEM, TICKET, Bench, Figures, Node, Target, conversation, wait_until, with_tools
from streams import PacedProvider

ROUNDS, SECONDS = int(sys.argv[1]) if sys.argv[1:] else 9, 3
STREAMS = 200
PYTHON = os.environ.get("TENSORZERO_PYTHON", "")
MESSAGES = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": TICKET}]
SETTINGS = """
gateway = {{ disable_pseudonymous_usage_analytics = true, observability.enabled = false }}
[models.m]
routing = ["m"]
providers.m = {{ type = "openai", model_name = "m", api_base = "{url}", api_key_location = "none" }}
[functions.triage]
type = "chat"
variants.v1 = {{ type = "chat_completion", model = "m" }}
variants.v2 = {{ type = "chat_completion", model = "m" }}
experimentation = {{ type = "static", candidate_variants = {{ v1 = 0.9, v2 = 0.1 }} }}
"""
# Its Python package runs the same Rust gateway on a port, and needs no container.
EMBEDDED = """
import pathlib, signal, openai, tensorzero
client = openai.OpenAI(api_key="none", base_url="http://127.0.0.1")
client = tensorzero.patch_openai_client(client, config_file="tensorzero.toml", async_setup=False)
pathlib.Path("address").write_text(str(client.base_url))
signal.pause()
"""


def python_with_tensorzero() -> str:
    venv = ROOT / "target/tensorzero"
    subprocess.check_call([sys.executable, "-m", "venv", venv])
    subprocess.check_call([venv / "bin/pip", "install", "--quiet", "tensorzero==2026.6.0", "openai"])
    return str(venv / "bin/python")


def tensorzero(bench: Bench, provider: int) -> Target:
    (bench.folder / "tensorzero.toml").write_text(SETTINGS.format(url=f"http://127.0.0.1:{provider}/v1/"))
    process = bench.start([PYTHON or python_with_tensorzero(), "-c", EMBEDDED], 0, env={"DO_NOT_TRACK": "1"})
    address = bench.folder / "address"
    wait_until(lambda: address.exists() and address.read_text())
    body = {"model": "tensorzero::function_name::triage", "messages": MESSAGES}
    return Target(process, f"{address.read_text()}chat/completions", [body])


def nginx(bench: Bench, provider: int, messages: object) -> Target:
    process = bench.proxy(provider, "proxy_buffering off;")
    return Target(process, f"http://127.0.0.1:{process.port}/", [{"messages": messages}])


def node(bench: Bench, name: str, provider: int, settings: str = "") -> Node:
    started = Node(bench, name, provider, settings)
    started.serve()
    started.start_canary("triage")
    return started


def measure(target: Target, paced: PacedProvider) -> Figures:
    """A stream's CPU is for each of its chunks."""
    before = paced.sent
    figures = target.load(SECONDS)
    if target.connections != STREAMS:
        return figures
    chunks = paced.sent - before
    return replace(figures, requests=chunks, cpu_micros=figures.cpu_micros * figures.requests / chunks)


def main() -> None:
    with Bench() as bench:
        provider, reading, paced = bench.provider().port, bench.reading_provider().port, PacedProvider()
        usual, talking = node(bench, "usual", provider), node(bench, "talking", reading)
        # The inspector would run in the other rounds, and slow those. evidence.py measures it.
        everything = "evidence: { sample-percent: 100 }\ninspection: { enabled: false }"
        sealing = node(bench, "sealing", provider, everything)
        streaming = Node(bench, "streaming", paced.port, "evidence: { full-capture-after-change: 0 }")
        streaming.freeze("triage", "v1")
        streaming.serve()
        streaming.activate("triage")
        long, longer = {"messages": conversation(100)}, {"messages": conversation(1000)}
        # Each with the one that it is compared with.
        targets = {
            "TensorZero": (tensorzero(bench, provider), "TensorZero"),
            "nginx": (nginx(bench, provider, MESSAGES), "TensorZero"),
            "gateway": (usual.gateway(["triage"]), "TensorZero"),
            "all sealed": (sealing.gateway(["triage"]), "TensorZero"),
            "render": (usual.render(["triage"]), "TensorZero"),
            "nginx, 100 KB": (nginx(bench, reading, long["messages"]), "nginx, 100 KB"),
            "100 KB": (talking.chat(long), "nginx, 100 KB"),
            "100 KB, translated": (talking.chat(long | {"max_tokens": 9}, "messages"), "nginx, 100 KB"),
            "100 KB, tool calls": (talking.chat({"messages": with_tools(long["messages"])}), "nginx, 100 KB"),
            "1 MB": (talking.chat(longer), "100 KB"),
            "nginx, chunk": (
                replace(nginx(bench, paced.port, MESSAGES), connections=STREAMS),
                "nginx, chunk",
            ),
            "chunk": (replace(streaming.chat({"stream": True}), connections=STREAMS), "nginx, chunk"),
        }
        # Uses up the window of full capture.
        talking.gateway(["triage"]).load(2 * SECONDS)
        rounds = [{name: measure(it, paced) for name, (it, _) in targets.items()} for _ in range(ROUNDS + 1)]
        status = sealing.call("/api/v1/evidence/status")

    sent = sum(each["all sealed"].requests for each in rounds)
    if status["gaps"] or status["packages"] < sent:
        sys.exit(f"only {status['packages']} of {sent} requests were sealed")
    # The first round warms up.
    del rounds[0]
    print(f"{'':20} {'µs of CPU':>10} {'a second':>9} {'p99 ms':>8}")
    for name, (_, other) in targets.items():
        cpu = median(each[name].cpu_micros for each in rounds)
        ratio = median(each[name].cpu_micros / each[other].cpu_micros for each in rounds)
        rate = median(each[name].requests / SECONDS for each in rounds)
        p99 = median(each[name].p99_millis for each in rounds)
        print(f"{name:20} {cpu:10.1f} {rate:9.0f} {p99:8.2f} {ratio:6.2f} × {other}")


if __name__ == "__main__":
    main()
