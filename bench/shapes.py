"""The memory that one request takes when its JSON is as costly as `limits.json-values` allows."""

import json
import re
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from harness import ANSWER, TICKET, Bench, Node

USUAL, BULK = 1_000_000, 5_000_000
DEPTH = 50
SHAPES = {
    "nested objects": '{"":' * DEPTH + "0" + "}" * DEPTH,
    "nested arrays": "[" * DEPTH + "]" * DEPTH,
    "numbers": ",".join("0" * (DEPTH + 1)),
}


class Provider(BaseHTTPRequestHandler):
    extra = "0"

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        answer = f'{json.dumps(ANSWER)[:-1]}, "extra": {self.extra}}}'
        self.wfile.write(f"HTTP/1.0 200 OK\r\ncontent-length: {len(answer)}\r\n\r\n{answer}".encode())


def filled(shape: str, values: int) -> str:
    """Leaves room for the values around it."""
    return f"[{','.join([shape] * ((values - 200) // (DEPTH + 1)))}]"


def growth(node: Node, path: str, body: str, token: str) -> float:
    """Of a fresh process, because a peak never falls."""
    node.process.stop()
    node.serve()
    before = node.process.mebibytes("VmHWM")
    try:
        urlopen(Request(node.url + path, body.encode(), {"Authorization": f"Bearer {token}"})).read()
    except HTTPError as refusal:
        # Only a prompt that was built and is too long has taken all its memory.
        if not re.search(rb"max-input-tokens|rendered-bytes|template-steps", refusal.read()):
            raise
    return node.process.mebibytes("VmHWM") - before


def main() -> None:
    with Bench() as bench, HTTPServer(("127.0.0.1", 0), Provider) as provider:
        Thread(target=provider.serve_forever, daemon=True).start()
        node = Node(bench, "shapes", provider.server_port)
        node.freeze("triage", "v1")
        node.serve()
        node.activate("triage")
        chat = json.dumps({"model": "prompt/triage", "promptgate": {"variables": {"ticket": TICKET}}})
        for name, shape in SHAPES.items():
            body = f'{{"promptKey": "triage", "variables": {{"ticket": {filled(shape, USUAL)}}}}}'
            print(f"{name}, request: {growth(node, '/api/v1/render', body, node.app_token):.0f} MiB")
            case = f'{{"variables": {{"ticket": {filled(shape, BULK)}}}, "expect": {{"equals": ""}}}}'
            body = f'{{"suites": [{{"promptKey": "{name.split()[-1]}", "cases": [{case}]}}]}}'
            print(f"{name}, push: {growth(node, '/api/v1/push', body, node.token):.0f} MiB")
            Provider.extra = filled(shape, BULK)
            print(f"{name}, provider: {growth(node, '/v1/chat/completions', chat, node.app_token):.0f} MiB")


if __name__ == "__main__":
    main()
