import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { expect } from "@playwright/test";
import { PASSWORD, portOf, type Site, test } from "../../support/site.ts";

const MIB = 1 << 20;
/** Past either, the system ends the process. */
const [MEMORY, CPU_SECONDS] = [2048 * MIB, 120];

async function capped(site: Site) {
  await site.open();
  site.first.limit("data", MEMORY);
  site.first.limit("cpu", CPU_SECONDS);
  return site.first;
}

async function goLive(site: Site, key: string, body: string, front = "") {
  await site.push(key, "v1", body, front);
  await site.first.runAsync(`promptgate release ${key} v1 --to ACTIVE -m First`);
}

test("a template that loops or multiplies is stopped at a limit that it names", async ({ site }) => {
  const node = await capped(site);
  const doubling = (start: string, step: string) =>
    `{% set ns = namespace(s=${start}) %}{% for i in range(n) %}{% set ns.s = ${step} %}{% endfor %}{{ ns.s }}`;
  const templates = [
    "{% for i in range(n) %}{% for j in range(n) %}{% endfor %}{% endfor %}.",
    `{% for i in range(n) %}${"text ".repeat(200)}{% endfor %}`,
    `{% set all %}{% for i in range(n) %}${"text ".repeat(4000)}{% endfor %}{% endset %}.`,
    "{{ 'a' * n * 900 }}",
    "{{ ('a' * n) | replace('a', 'a' * n) }}",
    "{{ range(n) | join('a' * n) }}",
    "{{ 'a\\nb' | indent(n * n) }}",
    doubling("'a'", "ns.s ~ ns.s"),
    doubling("[]", "[ns.s, ns.s]").replace("range(n)", "range([n, 60] | min)"),
  ];
  for (const [number, template] of templates.entries()) {
    await goLive(site, `t${number}`, `{% if n is number %}${template}{% endif %}.`);
    const refusal = await site.render(node, { promptKey: `t${number}`, variables: { n: 99_999 } });
    expect(refusal, template).toMatchObject({ status: 422, detail: expect.stringContaining("(limits.") });
  }
  expect((await site.chat(node)).status).toBe(200);
});

test("deep, huge and self-multiplying input is refused", async ({ site }) => {
  const node = await capped(site);
  const refusal = async (path: string, body: string | object) => (await site.send(node, path, body)).text();
  expect(await refusal("/api/v1/render", "[".repeat(MIB))).toContain("limits.json-depth");
  expect(await refusal("/api/v1/render", " ".repeat(65 * MIB))).toContain("limits.request-bytes");
  const cases = Array.from({ length: 100_001 }, (_, n) => ({ variables: { n }, expect: { equals: "" } }));
  expect(await refusal("/api/v1/push", { suites: [{ promptKey: "triage", cases }] })).toContain(
    "limits.suite-cases",
  );

  const levels = Array.from({ length: 12 }, (_, n) => `  l${n + 1}: &l${n + 1} [${`*l${n},`.repeat(9)}]`);
  const files = [
    [`retrieval:\n  l0: &l0 [a]\n${levels.join("\n")}`, "Text", /too complex/],
    [`retrieval: { a: ${"[".repeat(50_000)} }`, "Text", /depth|deep|recursion/i],
    ["", `{{ ${"(".repeat(50_000)} }}`, /recursion/],
    ["", "a".repeat(8 * MIB), /limits.prompt-file-bytes/],
    ["syntax: format", "{n:.999999999999f}", /not a placeholder/],
  ] as const;
  for (const [front, body, cause] of files) {
    site.write("costly", body, front);
    const ran = node.bash(
      `prlimit --data=${MEMORY} --cpu=${CPU_SECONDS} promptgate freeze costly v1 -m Test`,
    );
    expect(ran).toEqual({ status: 2, output: expect.stringMatching(cause) });
  }
  expect((await site.chat(node)).status).toBe(200);
});

test("JSON of tiny values is refused before it is built", async ({ site }) => {
  const node = await capped(site);
  const token = node.run("promptgate token create --user admin --scope runtime");
  const nests = (count: number) => `[${Array(count).fill("[".repeat(100) + "]".repeat(100))}]`;
  const render = (count: number) => {
    const body = `{"promptKey": "triage", "variables": {"ticket": "x", "more": ${nests(count)}}}`;
    return site.send(node, "/api/v1/render", body, token);
  };
  expect(await (await render(10_000)).text()).toContain("limits.json-values");
  expect((await render(9800)).status).toBe(200);

  site.model.faults.nests = (response) => response.end(`{"more": ${nests(50_000)}}`);
  expect(await (await site.chat(node, "nests")).text()).toContain("limits.json-values");
  expect((await site.chat(node)).status).toBe(200);
});

test("a costly pattern is refused, or matched in bounded time", async ({ site }) => {
  const node = await capped(site);
  const answer = JSON.stringify(`${"a".repeat(5000)}!`);
  site.model.faults.costly = (response) =>
    response.end(JSON.stringify({ choices: [{ message: { content: answer } }] }));
  await site.push(
    "shaped",
    "v1",
    "=== SYSTEM ===\nSay.\n=== USER ===\n{{ ticket }}",
    "output-schema: { type: string, pattern: '^(?=a)(a+)+\\1$' }",
  );
  const suite = (regex: string) =>
    node.write(
      "prompts/suites/shaped.jsonl",
      JSON.stringify({ variables: { ticket: "costly" }, expect: { regex } }),
    );

  suite("((a{999}){999}){999}");
  expect(node.bash("promptgate push shaped")).toEqual({
    status: 2,
    output: expect.stringMatching(/size|large/),
  });
  suite('^"(a+)+"$');
  expect(await node.runAsync("promptgate push shaped; promptgate eval shaped v1 || true")).toContain(
    "FAILED",
  );
  expect((await site.chat(node)).status).toBe(200);
});

test("a slow sender is cut off, while answers go on", async ({ site }) => {
  site.env.PROMPTGATE_LIMITS__REQUEST_SECONDS = "2";
  const node = await capped(site);
  const dawdle = async (start: string) => {
    const socket = connect(portOf(node), "127.0.0.1");
    await once(socket, "connect");
    socket.write(start);
    return text(socket);
  };
  const head = `POST /api/v1/render HTTP/1.1\r\nhost: x\r\nauthorization: Bearer ${site.token}\r\n`;
  const slow = Promise.all(["", head, `${head}content-length: 99\r\n\r\n{`].map(dawdle));
  expect((await site.chat(node)).status).toBe(200);
  expect(await slow).toEqual(["", "", expect.stringMatching(/408.*limits.request-seconds/s)]);
});

test("a flood of logins is turned away, while answers go on", async ({ site }) => {
  const node = await capped(site);
  const signIn = async (username: string, password: string) => {
    const body = new URLSearchParams({ username, password });
    const headers = { "sec-fetch-site": "same-origin" };
    return (await fetch(`${node.url}/login`, { method: "POST", headers, body, redirect: "manual" })).status;
  };
  const flood = Promise.all(Array.from({ length: 300 }, (_, number) => signIn(`guess${number}`, "wrong")));
  expect((await site.chat(node)).status).toBe(200);
  expect(new Set(await flood)).toEqual(new Set([401, 429]));
  expect(await signIn("admin", "a".repeat(100_000))).toBe(413);
  expect(await signIn("admin", PASSWORD)).toBe(303);
});
