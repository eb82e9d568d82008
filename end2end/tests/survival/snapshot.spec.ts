import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { freePort } from "../../support/nginx.ts";
import { PACKAGE_ID, RELEASES, type Site, test } from "../../support/site.ts";

const readiness = async (site: Site) => (await fetch(`${site.first.url}/readyz`)).text();
const fileOf = (site: Site) => join(site.first.folder, "data/snapshot");

/** What a node prints that refuses to start. */
function refusal(site: Site, variables = "") {
  const { output } = site.first.bash(`${variables} timeout 60 promptgate serve --listen 127.0.0.1:0`);
  expect(output).not.toContain("listening");
  return output;
}

test("without Postgres a restarted node serves the same versions, and then catches up", async ({
  site,
  postgres,
}) => {
  await site.open();
  await site.qualify("v2");
  await site.first.runAsync("promptgate release triage v2 --to CANARY --percent 50 -m Try");
  const versions = async () => {
    const users = Array.from({ length: 40 }, (_, number) => ({ event: { userId: `u${number}` } }));
    return Promise.all(users.map(async (user) => (await site.render(site.first, user)).promptVersion));
  };
  const before = await versions();
  expect(new Set(before)).toEqual(new Set(["v1", "v2"]));
  // Once the file has this large prompt, it has all that came before.
  const saved = statSync(fileOf(site)).size;
  await site.push("other", "v1", "Hello.", `retrieval: { note: ${"a".repeat(40_000)} }`);
  await site.first.runAsync("promptgate release other v1 --to ACTIVE -m First");
  await expect.poll(() => statSync(fileOf(site)).size).toBeGreaterThan(saved + 30_000);
  site.write("later", "Hello.");
  site.first.run("promptgate freeze later v1 -m Test");
  postgres.stop();
  await expect.poll(() => readiness(site), { timeout: 30_000 }).toContain("degraded");
  await site.first.end("SIGKILL");
  await site.restart(site.first);

  expect(await versions()).toEqual(before);
  const answer = await site.chat(site.first);
  expect([answer.status, answer.headers.get(PACKAGE_ID)]).toEqual([200, null]);
  expect(await readiness(site)).toContain("degraded");
  expect(await (await site.send(site.first, "/metrics")).text()).toContain("promptgate_degraded 1");
  expect((await site.send(site.first, "/v1/models", undefined, "pgt_unknown")).status).toBe(401);
  expect(statSync(fileOf(site)).mode & 0o777).toBe(0o600);
  expect(readFileSync(fileOf(site), "latin1")).not.toMatch(/triage|You are/);

  // A change that this node hears nothing of.
  const elsewhere = await freePort();
  postgres.start(elsewhere);
  const other = await site.addNode({ PROMPTGATE_DATABASE: postgres.url("postgres", elsewhere) });
  expect(
    (await site.send(other, `${RELEASES}/rollback`, { promptKey: "triage", reason: "Test" })).status,
  ).toBe(200);
  await other.end();
  postgres.stop();
  postgres.start();

  await expect.poll(async () => new Set(await versions())).toEqual(new Set(["v1"]));
  await expect.poll(() => readiness(site)).toBe("ready\n");
  await expect.poll(async () => (await site.chat(site.first)).headers.get(PACKAGE_ID)).toBeTruthy();
  await expect.poll(() => site.first.runAsync("promptgate status")).toContain("later");
  await expect
    .poll(async () => (await site.json(site.first, "/api/v1/evidence/status")).gaps)
    .toBeGreaterThan(0);
});

test("a node that cannot use the database that has come back says why", async ({ site, postgres }) => {
  await site.open();
  await site.first.end();
  postgres.query(`INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
    VALUES (9999, 'later', true, '', 1)`);
  postgres.stop();
  await site.restart(site.first);
  postgres.start();
  await expect.poll(() => site.first.output, { timeout: 30_000 }).toContain("a newer promptgate");
  expect(await readiness(site)).toContain("degraded");
});

test("no node starts from a snapshot that is old, altered or another's, or in place of a wrong password", async ({
  site,
  postgres,
}) => {
  await site.open();
  await site.first.end();
  expect(refusal(site, `PROMPTGATE_DATABASE=${postgres.url().replace(/:p%40/, ":wrong")}`)).toContain(
    "password",
  );
  postgres.stop();
  expect(refusal(site, "PROMPTGATE_SNAPSHOT__MAX_AGE=1ms")).toContain("older than snapshot.max-age");
  expect(refusal(site, `PROMPTGATE_DATABASE=${postgres.url("other")}`)).toContain("of another database");
  const bytes = readFileSync(fileOf(site));
  bytes[bytes.length >> 1] ^= 1;
  writeFileSync(fileOf(site), bytes);
  expect(refusal(site)).toContain("altered");
});

test("a start without Postgres remembers what a token has spent, and none follows one that kept no snapshot", async ({
  site,
  postgres,
}) => {
  await site.open();
  await site.first.end();
  const settings = JSON.parse(readFileSync(join(site.first.folder, "promptgate.yaml"), "utf8"));
  site.first.write(
    "promptgate.yaml",
    JSON.stringify({ ...settings, prices: { "mock/m": { input: 1e6, output: 0 } } }),
  );
  const token = site.first.run("promptgate token create --user admin --scope runtime --dollars-per-day 1");
  await site.restart(site.first);
  const asked = { model: "prompt/triage", promptgate: { variables: { ticket: "invoice" } } };
  const status = async () => (await site.send(site.first, "/v1/chat/completions", asked, token)).status;
  expect([await status(), await status()]).toEqual([200, 429]);
  await site.first.end();
  postgres.stop();
  await site.restart(site.first);
  expect(await status()).toBe(429);

  await site.first.end();
  for (const variables of ["PROMPTGATE_SNAPSHOT__MAX_AGE=0s", ""]) {
    expect(refusal(site, variables)).toContain("the database is unavailable");
  }
});
