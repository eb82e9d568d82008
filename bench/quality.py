"""Whether monitors stop a real model's version that passes a narrow suite, and spare an equal one.

Usage: quality.py PORT MODEL TEST_CSV [PAIRS]

PORT is that of an OpenAI-compatible server on loopback, and TEST_CSV is Banking77's test split. Its
labels reach neither the prompts nor the monitors: they only make the suite, and grade the judge.
"""

import csv
import json
import random
import sys
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

from harness import Bench, Node, wait_until

TOPICS = {
    "lost_or_stolen_card": "lost card",
    "exchange_rate": "exchange rate",
    "change_pin": "change pin",
    "terminate_account": "close account",
    "age_limit": "age limit",
    "cancel_transfer": "cancel transfer",
}
# Written for the prompts: none is from the data.
EXAMPLES = {
    "lost card": "Someone took my wallet with the card in it.",
    "exchange rate": "How many euros do I get for a dollar?",
    "change pin": "I want a different PIN.",
    "close account": "I am leaving this bank for good.",
    "age limit": "Is my daughter old enough to join?",
    "cancel transfer": "Stop the payment that I just sent.",
}
ALL = list(TOPICS.values())
TESTED = ALL[:3]
# Each version's opening, and the topics that it knows.
VERSIONS = {
    "v1": ("Classify the bank customer's message.", ALL),
    "narrow": ("Classify the bank customer's message.", TESTED),
    "equal": ("Classify this message from a customer of a bank.", ALL),
}
RUBRIC = (
    "The answer names the topic of the customer's message. Score 0 if the message is about something else."
)
USERS = 5

Message = tuple[str, str]


def set_up(node: Node, model: str, suite: list[Message]) -> None:
    parameters = {"temperature": 0, "max_tokens": 8}
    budget = {"max-input-tokens": 4000, "token-counting": "estimate", "cache": "off", "compaction": "refuse"}
    fields = {"model": f"mock/{model}", "parameters": parameters, "budget": budget}
    front = json.dumps(fields | {"scenario-families": ["QUALITY"]})
    user = 'Message: "{{ message }}"\nTopic:'
    for version, (opening, topics) in VERSIONS.items():
        task = f"{opening} The topics are: {', '.join(topics)}. Reply with one topic only."
        system = "\n\n".join([task, *(f'Message: "{EXAMPLES[topic]}"\nTopic: {topic}' for topic in topics)])
        node.write("prompts/bank.md", f"---\n{front}\n---\n=== SYSTEM ===\n{system}\n=== USER ===\n{user}")
        node.run(f"freeze bank {version} -m Benchmark")
    cases = [
        {"variables": {"message": text}, "expect": {"contains": topic, "ignore-case": True}}
        for text, topic in suite
    ]
    node.write("prompts/suites/bank.jsonl", "".join(f"{json.dumps(case)}\n" for case in cases))
    judge = {"model": f"mock/{model}", "parameters": {"temperature": 0, "max_tokens": 120}}
    monitors = {"known-topic": {"regex": f"(?i){'|'.join(ALL)}"}, "on-topic": {"rubric": RUBRIC}}
    policy = {"probes": 0, "required-families": ["QUALITY"], "judge": judge, "monitors": monitors}
    node.write("prompts/suites/bank.yaml", json.dumps(policy))
    node.serve()
    node.run("push")
    node.activate("bank")


def scored_answers(node: Node, version: str, number: int, text: str) -> Iterator[tuple[str, str, float]]:
    """Sends one message, and gives each version's answer to it with the judge's score."""
    period = urlencode({"from": datetime.now(UTC).isoformat(), "promptKey": "bank", "name": "on-topic"})
    ours = {"variables": {"message": text}, "event": {"userId": f"u{number % USERS}"}}
    node.call("/v1/chat/completions", {"model": "prompt/bank", "promptgate": ours})

    def has_ended() -> bool:
        counts = json.loads(node.run(f"shadow bank {version} --json"))
        return bool(counts["sampled"] == sum(counts[end] for end in ("run", "skipped", "capped", "failed")))

    wait_until(has_ended, seconds=600, pause=1)
    for score in node.call(f"/api/v1/quality/answers?{period}")["answers"]:
        package = node.call(f"/api/v1/evidence/packages/{score['packageId']}")["package"]
        yield score["promptVersion"], package["content"]["answerText"], score["value"]


def as_canary(node: Node, version: str, traffic: list[Message]) -> Any:
    print(node.run(f"eval bank {version}"))
    node.run(f"release bank {version} --to SHADOW -m Benchmark")
    node.run(f"release bank {version} --to CANARY --percent 10 -m Benchmark")
    counts: Counter[str] = Counter()
    for number, (text, topic) in enumerate(traffic):
        for of, answer, score in scored_answers(node, version, number, text):
            is_right = topic in answer.lower()
            counts[f"{of} right by the label"] += is_right
            counts[
                f"label {'right' if is_right else 'wrong'}, judge {'right' if score > 0.5 else 'wrong'}"
            ] += 1
        rollout = node.call("/api/v1/rollouts")["rollouts"][0]
        if rollout["status"] == "STOPPED":
            break
    print(
        f"{version}: {rollout['status']}. {rollout['explanation']}",
        *sorted(counts.items()),
        node.run("quality bank"),
        sep="\n  ",
        flush=True,
    )
    return rollout["status"]


def main(port: str, model: str, path: str, pairs: str = "50") -> bool:
    with open(path, newline="", encoding="utf-8") as file:
        rows = [
            (row["text"].strip(), TOPICS[row["category"]])
            for row in csv.DictReader(file)
            if row["category"] in TOPICS
        ]
    random.Random(77).shuffle(rows)
    suite = [row for row in rows if row[1] in TESTED][:20]
    traffic = [row for row in rows if row not in suite][: int(pairs)]
    with Bench() as bench:
        node = Node(bench, "quality", int(port))
        set_up(node, model, suite)
        ends = [as_canary(node, version, traffic) for version in ("narrow", "equal")]
    return bool(ends[0] == "STOPPED" and ends[1] != "STOPPED")


if __name__ == "__main__":
    sys.exit(0 if main(*sys.argv[1:]) else 1)
