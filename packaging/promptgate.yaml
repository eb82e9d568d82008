listen: 127.0.0.1:8080
database: sqlite:///var/lib/promptgate/promptgate.db
key-file: /var/lib/promptgate/signing.key
logs:
  folder: /var/lib/promptgate
providers:
  # hosted: { kind: openai, api-key-env: OPENAI_API_KEY }
