"""Ask through the gateway: OpenAI's SDK needs only a base URL."""

import os

from openai import OpenAI

client = OpenAI(base_url=os.environ["PROMPTGATE_URL"] + "/v1", api_key=os.environ["APP_TOKEN"])

response = client.chat.completions.with_raw_response.create(
    model="prompt/triage",
    messages=[],
    extra_body={
        "promptgate": {
            "variables": {"ticket": "I was charged twice"},
            # Keeps this user on one side of a canary.
            "event": {"userId": "u7"},
        }
    },
)
print(response.headers["x-promptgate-version"], response.parse().choices[0].message.content)
