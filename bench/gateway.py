"""CPU and latency of a request, beside TensorZero and a bare nginx proxy, in alternating rounds."""

import os
import subprocess
import sys
from statistics import median

from harness import ROOT, SYSTEM, TICKET, Bench, Node, Target, wait_until

ROUNDS, SECONDS = 15, 3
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


def nginx(bench: Bench, provider: int) -> Target:
    location = 'proxy_pass http://next; proxy_http_version 1.1; proxy_set_header Connection "";'
    process = bench.nginx(location, upstream=f"127.0.0.1:{provider}")
    return Target(process, f"http://127.0.0.1:{process.port}/", [{"messages": MESSAGES}])


def node(bench: Bench, name: str, provider: int, settings: str = "") -> Node:
    started = Node(bench, name, provider, settings)
    started.serve()
    started.start_canary("triage")
    return started


def main() -> None:
    with Bench() as bench:
        provider = bench.provider().port
        usual = node(bench, "usual", provider)
        # The inspector would run in the other rounds, and slow those. scale.py measures it.
        everything = "evidence: { sample-percent: 100 }\ninspection: { enabled: false }"
        sealing = node(bench, "sealing", provider, everything)
        targets = {
            "TensorZero": tensorzero(bench, provider),
            "nginx proxy": nginx(bench, provider),
            "gateway": usual.gateway(["triage"]),
            "gateway, all sealed": sealing.gateway(["triage"]),
            "render": usual.render(["triage"]),
        }
        rounds = [{name: it.load(SECONDS) for name, it in targets.items()} for _ in range(ROUNDS + 1)]
        status = sealing.call("/api/v1/evidence/status")

    sent = sum(each["gateway, all sealed"].requests for each in rounds)
    if status["gaps"] or status["packages"] < sent:
        sys.exit(f"only {status['packages']} of {sent} requests were sealed")
    # The first round warms up, and uses up the window of full capture.
    del rounds[0]
    print(f"{'':20} {'µs of CPU':>10} {'× TensorZero':>13} {'a second':>9} {'p99 ms':>7}")
    for name in targets:
        cpu = median(each[name].cpu_micros for each in rounds)
        ratio = median(each[name].cpu_micros / each["TensorZero"].cpu_micros for each in rounds)
        rate = median(each[name].requests / SECONDS for each in rounds)
        p99 = median(each[name].p99_millis for each in rounds)
        print(f"{name:20} {cpu:10.0f} {ratio:13.2f} {rate:9.0f} {p99:7.2f}")


if __name__ == "__main__":
    main()
