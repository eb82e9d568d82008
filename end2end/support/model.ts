import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

type Asked = { messages: { content: string }[]; stream?: boolean };

/** A scripted provider on loopback. It knows refunds only if the system text speaks of them. */
export class Model {
  url = "";
  /** A stream sends its first piece, and then waits for this. */
  pause: Promise<void> = Promise.resolve();
  /** By a ticket's text, what to do in place of answering it. */
  readonly faults: Record<string, (response: ServerResponse) => void> = {};
  /** The system text of each call. */
  readonly asked: string[] = [];
  private readonly server = createServer(async (request, response) => {
    if (request.method === "GET") return void response.end(JSON.stringify({ data: [{ id: "m" }] }));
    const { messages, stream } = (await json(request)) as Asked;
    const [system, ticket] = messages.map((message) => message.content);
    this.asked.push(system);
    if (ticket in this.faults) return this.faults[ticket](response);
    const isBilling = /invoice/.test(ticket) || (/refund/.test(ticket) && /refund/.test(system));
    const content = isBilling ? "billing" : "other";
    if (!stream) {
      response.setHeader("content-type", "application/json");
      response.end(JSON.stringify({ choices: [{ message: { content }, finish_reason: "stop" }] }));
      return;
    }
    const piece = (text: string) =>
      `data: ${JSON.stringify({ choices: [{ delta: { content: text } }] })}\n\n`;
    response.setHeader("content-type", "text/event-stream");
    response.write(piece(content.slice(0, 3)));
    await this.pause;
    response.end(`${piece(content.slice(3))}data: [DONE]\n\n`);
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
