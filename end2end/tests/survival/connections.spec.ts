import { once } from "node:events";
import { connect } from "node:net";
import { expect } from "@playwright/test";
import { portOf, type Site, test } from "../../support/site.ts";

/** Restarts the node under a limit, and opens streams that all stay open until `finish` is called. */
async function crowd(site: Site, ulimit: string, count: number) {
  await site.open();
  await site.first.end();
  site.first.ulimit = ulimit;
  await site.restart(site.first);
  let finish = () => {};
  site.model.pause = new Promise((resolve) => {
    finish = resolve;
  });
  const ask = () => site.chat(site.first, "invoice", {}, { stream: true });
  return { answers: await Promise.all(Array.from({ length: count }, ask)), finish };
}

test("a node raises a low soft limit on open files", async ({ site }) => {
  const { answers, finish } = await crowd(site, "-Sn 256", 200);
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([200]));
  finish();
  await Promise.all(answers.map((answer) => answer.text()));
});

test("at the hard limit it refuses calls by name, and answers the rest", async ({ site }) => {
  const { answers, finish } = await crowd(site, "-n 256", 200);
  const refused = answers.filter(({ status }) => status !== 200);
  expect(answers.length - refused.length).toBe(32);
  for (const answer of refused) {
    expect([answer.status, answer.headers.get("retry-after")]).toEqual([503, "1"]);
    expect(await answer.text()).toContain("TOO_MANY_CONNECTIONS");
  }
  expect((await fetch(`${site.first.url}/readyz`)).status).toBe(200);
  expect(await site.first.runAsync("promptgate status")).toContain("ACTIVE");
  expect(site.model.asked).toHaveLength(32);

  finish();
  for (const answer of answers.filter(({ ok }) => ok)) expect(await answer.text()).toContain("[DONE]");
  await expect.poll(async () => (await site.chat(site.first)).status).toBe(200);
});

test("a caller who stops reading loses its stream, and the provider's call ends", async ({ site }) => {
  site.env.PROMPTGATE_LIMITS__REQUEST_SECONDS = "2";
  await site.open();
  const piece = `data: ${JSON.stringify({ choices: [{ delta: { content: "word ".repeat(4000) } }] })}\n\n`;
  const ended = new Promise((resolve) => {
    site.model.faults.endless = (response) => {
      const flood = () => {
        while (response.write(piece));
      };
      response.setHeader("content-type", "text/event-stream");
      response.on("drain", flood).on("close", resolve);
      flood();
    };
  });
  const body = JSON.stringify({
    model: "prompt/triage",
    stream: true,
    promptgate: { variables: { ticket: "endless" } },
  });
  const socket = connect(portOf(site.first), "127.0.0.1").pause().on("error", String);
  await once(socket, "connect");
  const headers = `host: x\r\nauthorization: Bearer ${site.token}\r\ncontent-length: ${body.length}`;
  socket.write(`POST /v1/chat/completions HTTP/1.1\r\n${headers}\r\n\r\n${body}`);
  await ended;

  const packages = async () => (await site.json(site.first, "/api/v1/evidence/packages")).rows;
  await expect.poll(packages).toHaveLength(1);
  socket.destroy();
});
