"""Keep promptgate off the model's path: render, call the model yourself, and report."""

import json
import os
from typing import Any
from urllib.request import Request, urlopen

from openai import OpenAI


def promptgate(route: str, body: dict[str, Any]) -> Any:
    url = f"{os.environ['PROMPTGATE_URL']}/api/v1/{route}"
    headers = {"Authorization": f"Bearer {os.environ['APP_TOKEN']}"}
    with urlopen(Request(url, json.dumps(body).encode(), headers), timeout=10) as response:
        return json.load(response)


request = {
    "promptKey": "triage",
    "variables": {"ticket": "Please refund my invoice"},
    "event": {"userId": "u7"},
}
prompt = promptgate("render", request)
completion = OpenAI().chat.completions.create(
    model=prompt["model"], messages=prompt["messages"], extra_body=prompt["parameters"]
)
answer = completion.choices[0].message.content
print(prompt["promptVersion"], answer)

about = {"requestId": prompt["requestId"]}
if prompt["capture"]:
    sent = {"request": request, "messages": prompt["messages"], "answer": answer}
    print("sealed as", promptgate("evidence", about | sent)["packageId"])
# A guarded canary stops itself if it fails more often than the live version.
promptgate("outcomes", about | {"ok": answer in ("billing", "bug", "account")})
