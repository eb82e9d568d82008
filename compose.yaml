# Untested: no container engine has run this file.
services:
  promptgate:
    build: .
    environment:
      PROMPTGATE_DATABASE: postgres://promptgate@postgres/promptgate
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
      PROMPTGATE_PROVIDERS__HOSTED__KIND: openai
      PROMPTGATE_PROVIDERS__HOSTED__API_KEY_ENV: OPENAI_API_KEY
      OPENAI_API_KEY:
    ports: ["127.0.0.1:8080:8080"]
    # Holds the signing key, without which the database does not open.
    volumes: ["promptgate:/var/lib/promptgate"]
    depends_on:
      postgres: { condition: service_healthy }
    restart: unless-stopped
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: promptgate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "promptgate"]
      interval: 2s
      retries: 30
    restart: unless-stopped
volumes:
  promptgate:
  postgres:
