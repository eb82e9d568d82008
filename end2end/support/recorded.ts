import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { ROOT } from "./product.ts";

/** Each kind of provider, by its route. */
export const KINDS: Record<string, string> = {
  "/v1/chat/completions": "openai",
  "/v1/messages": "anthropic",
  "/v1/responses": "openai-responses",
};

function stream(kind: string, wanted: string): string {
  const lines = readFileSync(`${ROOT}/server/tests/it/protocols/answers/${kind}.jsonl`, "utf8");
  const all = lines
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const events = all.filter(({ scene, event }) => scene === wanted && event).map(({ event }) => event);
  const data = (event: unknown) => (typeof event === "string" ? event : JSON.stringify(event));
  return events.map((it) => `${it.type ? `event: ${it.type}\n` : ""}data: ${data(it)}\n\n`).join("");
}

/** A provider of every kind. It calls a tool, and answers once it has the result. */
export class RecordedProvider {
  url = "";
  readonly asked: { kind: string; body: string }[] = [];
  private readonly server = createServer(async (request, response) => {
    const [kind, body] = [KINDS[request.url ?? ""], await text(request)];
    this.asked.push({ kind, body });
    response.setHeader("content-type", "text/event-stream");
    response.end(stream(kind, body.includes("Order 7 was paid.") ? "text" : "call"));
  });

  async start() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  stop() {
    this.server.closeAllConnections();
    this.server.close();
  }
}
