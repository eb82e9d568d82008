# This repository is a workspace too: prompts/ is the starter library.
providers:
  local: { kind: openai, base-url: "http://127.0.0.1:11434/v1" }
