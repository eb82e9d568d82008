import { expect } from "@playwright/test";
import { Postgres } from "../../support/postgres.ts";
import { PASSWORD, RELEASES, test } from "../../support/site.ts";

test("a token that is tied to a scope and a key reaches no other", async ({ site }) => {
  await site.open();
  const node = site.first;
  await site.push("other", "v1", "Secret text");
  node.run("promptgate release other v1 --to ACTIVE -m First");
  const token = node.run(
    "promptgate token create --user admin --scope runtime --registry-scope eu --key triage",
  );
  const status = async (path: string, body?: object) => (await site.send(node, path, body, token)).status;
  const variables = { ticket: "x" };
  expect(await status("/api/v1/render", { promptKey: "triage", variables })).toBe(200);

  for (const [promptKey, registryScope] of [
    ["other", "eu"],
    ["missing", "eu"],
    ["triage", "us"],
    ["triage", "PLATFORM_GLOBAL"],
  ]) {
    const request = { promptKey, registryScope, variables };
    const chat = {
      model: `prompt/${promptKey}`,
      max_tokens: 9,
      messages: [],
      promptgate: { registryScope, variables },
    };
    expect(await status("/api/v1/render", request)).toBe(403);
    expect(await status("/v1/chat/completions", chat)).toBe(403);
    expect(await status("/v1/messages", chat)).toBe(403);
    const { requestId, messages } = await site.render(node, request);
    if (!requestId) continue;
    expect(await status("/api/v1/outcomes", { requestId, ok: false })).toBe(403);
    expect(await status("/api/v1/evidence", { requestId, request, messages, answer: "a" })).toBe(403);
  }
  for (const path of ["/api/public/v2/prompts/other", "/api/v1/prompts", RELEASES, "/metrics"]) {
    expect(await status(path), path).toBe(403);
  }
  for (const path of ["/v1/models", "/api/public/v2/prompts"]) {
    const list = await (await site.send(node, path, undefined, token)).text();
    expect([list.includes("triage"), list.includes("other")], path).toEqual([true, false]);
  }
});

test("templates, schemas and front matter read no file outside, and no address", async ({ site }) => {
  await site.open();
  const node = site.first;
  node.write("private.json", '{"const": "private words"}');
  const file = `${node.folder}/private.json`;
  node.run(`ln -s ${file} prompts/link.json`);
  const attempts = [
    ["", `{% include "${file}" %}`],
    ["", `{% import "${file}" as it %}`],
    [`output-schema: { $ref: "file://${file}" }`, "Text"],
    [`output-schema: { $ref: "${node.url}/api/v1/openapi.json#/components/schemas/Problem" }`, "Text"],
    [`tools: [{ name: t, parameters: { $ref: "file://${file}" } }]`, "Text"],
    [`output-schema: ${file}`, "Text"],
    ["output-schema: ../private.json", "Text"],
    ["output-schema: link.json", "Text"],
  ];
  for (const [front, body] of attempts) {
    site.write("prying", body, front);
    const { status, output } = node.bash("promptgate freeze prying v1 -m Test");
    expect([status, output.includes("private words")], front + body).toEqual([2, false]);
  }
});

test("no secret reaches a log, an error, a page or a package", async ({ site, postgres }) => {
  const apiKey = "sk/short";
  Object.assign(site.env, {
    PROMPTGATE_LOG: "debug",
    KEY: apiKey,
    PROMPTGATE_PROVIDERS__MOCK__API_KEY_ENV: "KEY",
  });
  await site.open();
  const node = site.first;
  site.model.faults.refuse = (response) =>
    response.writeHead(401).end(`{"error": "bad key ${apiKey}", "escaped": "sk\\/short"}`);
  site.model.faults.reset = (response) => response.destroy();

  const shown: string[] = [];
  for (const ticket of ["invoice", "refuse", "reset"])
    shown.push(await (await site.chat(node, ticket)).text());
  const login = new URLSearchParams({ username: PASSWORD, password: PASSWORD });
  await fetch(`${node.url}/login`, {
    method: "POST",
    headers: { "sec-fetch-site": "same-origin" },
    body: login,
  });
  const pages = [
    "/api/v1/settings",
    "/api/v1/providers",
    "/api/v1/tokens",
    "/admin/settings",
    "/metrics",
    "/api/v1/evidence/export",
  ];
  for (const path of pages) shown.push(await (await site.send(node, path)).text());
  shown.push(await (await site.send(node, "/api/v1/render", {}, `${site.token}x`)).text());
  await node.end();
  shown.push(node.output, node.run(`cat data/*/*.jsonl; pg_dump '${postgres.url()}'`));
  postgres.stop();
  shown.push(node.bash("promptgate user list; promptgate backup").output);

  const signingKey = node.run("cut -d : -f 2 data/signing.key");
  expect(node.output).toContain("DEBUG");
  for (const secret of [
    apiKey,
    "sk\\/short",
    site.token,
    PASSWORD,
    signingKey,
    Postgres.password,
    encodeURIComponent(Postgres.password),
  ]) {
    const leaks = shown.flatMap((text) => text.split("\n")).filter((line) => line.includes(secret));
    expect(leaks).toEqual([]);
  }
});
