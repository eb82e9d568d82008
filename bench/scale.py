"""Pages, start-up, export and rollback with 1,000 keys and a million packages, and with a tenth.

With no argument it runs on SQLite. For Postgres, give the URL of an empty database; this needs psql.
"""

import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from statistics import median
from typing import Any

from harness import BINARY, RELEASES, Bench, Node, stopwatch, wait_until

POSTGRES = sys.argv[1] if sys.argv[1:] else ""
# Sealed by the gateway and inspected. The rest are copies of these, spread over the last week.
REAL = 50_000
SETTINGS = "evidence: { sample-percent: 100 }\ninspection: { initial-delay: 1s, interval: 1s }\n"
BUSY = "promptKey=triage"
COMPARED = f"{BUSY}&base=v1&candidate=v2"
INSPECTED = "/api/v1/prompt-inspection"
PATHS = f"""
    / /releases /releases/detail?{BUSY}&promptVersion=v2 /releases/compare?{COMPARED} /prompts /prompts/detail?{BUSY}
    /prompts/detail?{BUSY}&period=month /prompts/tests?{BUSY} /prompts/versions?{BUSY} /quality?{BUSY}
    /home?period=day /api/v1/traffic
    /history /approvals /rollouts /evaluations /evidence /evidence?{BUSY}
    /evidence?stage=SHADOW /evidence?tenantId=t7 /evidence/packages/PACKAGE /evidence/custody /inspector
    /inspector?{BUSY} /inspector/packages /inspector/packages?{BUSY} /inspector/packages?verdict=FAIL
    /inspector/packages/PACKAGE /admin/users /admin/tokens /admin/settings /admin/webhooks
    {RELEASES} {RELEASES}/bundles {RELEASES}/history {RELEASES}/history?{BUSY} {RELEASES}/compare?{COMPARED}
    /api/v1/prompts /api/v1/usage /api/v1/evidence/packages /api/v1/evidence/packages?userId=u7
    /api/v1/evidence/packages?promptKey=key7 /api/v1/evidence/status /api/v1/evidence/acts
    {INSPECTED}/overview {INSPECTED}/packages /api/public/v2/prompts
""".split()
KEPT = """scope, version, stage, user_key, tenant_key, decision, latency_ms, input_tokens, output_tokens,
    clean, salt, dictionary, payload, inspected_by, verdict, outcomes, ruling"""


def execute(node: Node, statement: str) -> None:
    if POSTGRES:
        subprocess.check_call(["psql", "--quiet", POSTGRES, "--command", statement])
        return
    with closing(sqlite3.connect(node.folder / "data/promptgate.db", timeout=60)) as database:
        database.executescript(f"PRAGMA cache_size = -1000000; {statement}")


def copy_packages(node: Node, copies: range, keys: int) -> None:
    """Half of each copy is of the busy key, and the rest of all the others."""
    for copy in copies:
        key = f"CASE WHEN version = 'v2' OR leaf_index % 2 = 0 THEN 'triage' ELSE 'key' || (leaf_index / 2 % {keys - 1}) END"
        execute(
            node,
            f"""INSERT INTO packages (leaf_index, package_id, request_key, captured_at, prompt_key, {KEPT})
            SELECT leaf_index - {copy * 10_000_000}, package_id || '-{copy}', request_key || '-{copy}',
                captured_at - {copy * 8 * 3_600_000_000}, {key}, {KEPT}
            FROM packages WHERE leaf_index >= 0 ORDER BY leaf_index LIMIT {REAL}""",
        )
    if POSTGRES:
        # Autovacuum would have, had the rows come over a week.
        execute(node, "VACUUM ANALYZE")


def copy_traffic(node: Node) -> None:
    """Every key has had requests in each minute of the last hour, and in each hour of the last week."""
    for seconds, count in [(60, 60), (3600, 168)]:
        step = seconds * 1_000_000
        now = int(time.time()) // seconds * step
        execute(
            node,
            f"""WITH RECURSIVE back(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM back WHERE n < {count})
            INSERT INTO traffic
            SELECT {seconds}, prompt_key, {now} - CAST(n AS BIGINT) * {step}, scope, version, 6, 6, 0, 0, 600, 6, 0.01
            FROM releases, back WHERE TRUE ON CONFLICT DO NOTHING""",
        )


def add_keys(node: Node, numbers: range) -> None:
    for number in numbers:
        node.freeze(f"key{number}", "v1")
    node.run("push")
    for number in numbers:
        node.activate(f"key{number}")


def seal_and_inspect(node: Node) -> None:
    def status() -> Any:
        return node.call("/api/v1/evidence/status")

    started, before, seconds = time.monotonic(), status(), 0
    while status()["packages"] < REAL:
        seconds += 2
        node.gateway(["triage"]).load(2)
    wait_until(lambda: not node.backlog(), seconds=900, pause=1)
    count, used = status()["packages"], status()["databaseBytes"] - before["databaseBytes"]
    print(f"sealed {count / seconds:.0f} a second, with the inspector running")
    print(f"sealed and inspected {count / (time.monotonic() - started):.0f} a second")
    print(f"{used / count:.0f} bytes of database for each inspected package")


def export_and_verify(node: Node, name: str) -> None:
    def peak(line: str) -> float:
        process = subprocess.Popen(
            [BINARY, *line.split()],
            cwd=node.folder,
            env=node.environment,
            stdout=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{line} failed")
        return usage.ru_maxrss / 1024

    node.process.stop()
    node.serve()
    node.write("key", node.run("evidence public-key"))
    before, export = node.process.mebibytes("VmHWM"), peak("evidence export --out export")
    verify, size = peak("evidence verify export --key key"), (node.folder / "export").stat().st_size
    print(
        f"export of {name}, {size / 2**20:.0f} MiB: the server's peak grew from {before:.0f} to "
        f"{node.process.mebibytes('VmHWM'):.0f} MiB; export {export:.0f} MiB, verify {verify:.0f} MiB"
    )


def time_pages(node: Node) -> dict[str, float]:
    package = node.call("/api/v1/evidence/packages")["rows"][0]["packageId"]
    medians = {}
    for path in PATHS:
        times: list[float] = []
        for _ in range(9):
            with stopwatch(times):
                node.fetch(path.replace("PACKAGE", package))
        medians[path] = median(times)
    return medians


def time_start(node: Node) -> None:
    times: list[float] = []
    for _ in range(3):
        node.process.stop()
        with stopwatch(times):
            node.serve()
    print(f"start to ready: {median(times):.0f} ms, in {node.process.mebibytes():.0f} MiB")


def time_rollback(node: Node) -> None:
    other = node.twin()

    def serves_the_canary(at: Node) -> bool:
        return bool(at.call("/api/v1/render", asked)["promptVersion"] == "v2")

    for user in range(1000):
        asked = {
            "promptKey": "triage",
            "variables": {"ticket": "x"},
            "event": {"userId": f"u{user}"},
        }
        if serves_the_canary(other) and serves_the_canary(node):
            break
    times: list[float] = []
    with stopwatch(times):
        node.call(f"{RELEASES}/rollback", {"promptKey": "triage", "reason": "Benchmark"})
        is_stale = serves_the_canary(node)
        wait_until(lambda: not serves_the_canary(other), pause=0.001)
    print(f"rollback: next answer here is stale: {is_stale}; another node changed after {times[0]:.0f} ms")


def main() -> None:
    with Bench() as bench:
        settings = SETTINGS + (POSTGRES and f"database: {POSTGRES}")
        node = Node(bench, "node", bench.provider().port, settings)
        node.serve()
        node.start_canary("triage")
        add_keys(node, range(99))
        node.gateway(["triage"]).load(1)
        export_and_verify(node, "a second's traffic")
        seal_and_inspect(node)
        export_and_verify(node, "all")

        copy_traffic(node)
        copy_packages(node, range(1, 2), keys=100)
        tenth = time_pages(node)
        add_keys(node, range(99, 999))
        copy_traffic(node)
        copy_packages(node, range(2, 20), keys=1000)
        print(f"{'ms at a tenth':>13} {'ms':>7} {'ratio':>6}")
        for path, millis in time_pages(node).items():
            print(f"{tenth[path]:13.1f} {millis:7.1f} {millis / tenth[path]:6.1f}  {path}")
        time_start(node)
        time_rollback(node)


if __name__ == "__main__":
    main()
