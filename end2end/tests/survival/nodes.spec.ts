import { spawn } from "node:child_process";
import { readdirSync } from "node:fs";
import { expect } from "@playwright/test";
import { freePort, startNginx } from "../../support/nginx.ts";
import { ROOT } from "../../support/product.ts";
import { PACKAGE_ID, portOf, RELEASES, type Site, test } from "../../support/site.ts";

const USERS = Array.from({ length: 40 }, (_, number) => `u${number}`);

async function behindNginx(site: Site) {
  const port = await freePort();
  const stop = await startNginx(site.first, port, "", ...site.nodes.map(portOf));
  return { url: `http://127.0.0.1:${port}`, [Symbol.dispose]: stop };
}

async function arms(site: Site, at: { url: string }) {
  const answers = await Promise.all(USERS.map((userId) => site.render(at, { event: { userId } })));
  return answers.map((answer) => answer.promptVersion);
}

test("three nodes act as one: migration, shadow cap, inspector, arms, pins and guard", async ({
  site,
  postgres,
}) => {
  site.env.PROMPTGATE_INSPECTION__INITIAL_DELAY = "0s";
  site.env.PROMPTGATE_INSPECTION__INTERVAL = "50ms";
  await site.open(3);
  const migrations = readdirSync(`${ROOT}/migrations/postgres`).length;
  expect(postgres.query("SELECT COUNT(*) FROM _sqlx_migrations WHERE success")).toBe(`${migrations}`);
  expect(postgres.query("SELECT COUNT(*) FROM revision")).toBe("1");
  using proxy = await behindNginx(site);

  await site.qualify("v2");
  const calls = () => site.model.asked.filter((system) => system.includes("v2")).length;
  const evaluated = calls();
  await site.first.runAsync("promptgate shadow triage v2 --percent 100 --daily-cap 10");
  const shadow = () => site.json(proxy, `${RELEASES}/shadow?promptKey=triage&promptVersion=v2`);
  await Promise.all(USERS.map(() => site.chat(proxy).then((answer) => answer.text())));
  await expect.poll(shadow).toMatchObject({ sampled: 40, run: 10, capped: 30 });
  expect(calls() - evaluated).toBe(10);

  const inspected = "SELECT COUNT(*), MAX(json_array_length(body::json)) FROM inspections";
  await expect.poll(() => postgres.query(inspected)).toBe("50|1");

  site.first.write("prompts/suites/triage.yaml", "guard: { steps: [50], min-time: 1h }");
  await site.first.runAsync("promptgate push; promptgate release triage v2 --to CANARY --guard -m Try");
  const expected = await arms(site, site.first);
  expect(new Set(expected)).toEqual(new Set(["v1", "v2"]));
  for (const node of site.nodes) await expect.poll(() => arms(site, node)).toEqual(expected);

  const eventOf = (version: string) => ({ id: "e1", userId: USERS[expected.indexOf(version)] });
  const { pin } = await site.render(site.first, { event: eventOf("v2") });
  for (const node of site.nodes) {
    expect(await site.render(node, { event: eventOf("v1"), pin })).toMatchObject({ promptVersion: "v2" });
  }

  for (let user = 0; user < 100; user++) {
    const { promptVersion, requestId } = await site.render(proxy, { event: { userId: `new${user}` } });
    if (promptVersion === "v2") await site.json(proxy, "/api/v1/outcomes", { requestId, ok: false });
  }
  for (const node of site.nodes) await expect.poll(() => arms(site, node)).not.toContain("v2");
  const { approvals } = await site.json(proxy, `${RELEASES}/approvals`);
  expect(approvals).toMatchObject([{ kind: "EMERGENCY_STOP", actor: "the guard" }]);
});

test("a node that is killed or restarted under load loses nothing acknowledged", async ({
  site,
  postgres,
}) => {
  await site.open(3);
  using proxy = await behindNginx(site);
  const load = site.load(proxy);
  for (const [node, signal] of [
    [site.nodes[1], "SIGKILL"],
    [site.nodes[2], "SIGTERM"],
    [site.first, "SIGKILL"],
  ] as const) {
    await load.more(50);
    await node.end(signal);
    await load.more(50);
    await site.restart(node);
  }
  await load.more(50);
  await load.stop();
  await site.expectIntact(site.nodes[1], load.sealed);
  expect(postgres.query("SELECT SUM(packages) FROM package_counts WHERE prompt_key = ''")).toBe(
    postgres.query("SELECT COUNT(*) FROM packages"),
  );
});

test("a minute without Postgres costs evidence, and no answer", async ({ site, postgres }) => {
  test.slow();
  await site.open(2);
  await site.qualify("v2");
  await site.first.runAsync("promptgate release triage v2 --to CANARY --percent 100 -m Try");
  const nodes = [...site.nodes];
  for (const node of nodes) await expect.poll(() => site.render(node)).toMatchObject({ promptVersion: "v2" });

  postgres.stop();
  const [over, rollback] = [Date.now() + 60_000, { promptKey: "triage", reason: "Test" }];
  let unsealed = 0;
  // Each refusal waits for a connection first, which paces the rounds.
  while (Date.now() < over) {
    for (const answer of await Promise.all(nodes.map((node) => site.chat(node)))) {
      expect([answer.status, answer.headers.get(PACKAGE_ID)]).toEqual([200, null]);
      unsealed++;
    }
    const refusal = await site.json(site.first, `${RELEASES}/rollback`, rollback);
    expect(refusal).toMatchObject({ status: 503, code: "DATABASE_UNAVAILABLE" });
  }

  // On a port that the two do not know, so that neither hears the notification.
  const elsewhere = await freePort();
  postgres.start(elsewhere);
  const third = await site.addNode({ PROMPTGATE_DATABASE: postgres.url("postgres", elsewhere) });
  expect((await site.send(third, `${RELEASES}/rollback`, rollback)).status).toBe(200);
  await third.end();
  postgres.stop();
  expect(await site.render(site.first)).toMatchObject({ promptVersion: "v2" });

  postgres.start();
  for (const node of nodes) await expect.poll(() => site.render(node)).toMatchObject({ promptVersion: "v1" });
  // Each answer of the outage is a gap, unless its package was still waiting when Postgres came back.
  const accounted = async () => {
    const { gaps, packages } = await site.json(site.first, "/api/v1/evidence/status");
    return gaps > 0 && gaps + packages;
  };
  await expect.poll(accounted).toBe(unsealed);
  expect(await (await site.send(site.first, "/")).text()).toContain("could not be sealed");
  const load = site.load(nodes[1]);
  await load.more(10);
  await load.stop();
  await site.expectIntact(site.first, load.sealed);
});

test("a node that freezes with the log's lock holds the others up only for a while", async ({
  site,
  postgres,
}) => {
  await site.open(2);
  const [frozen, other] = site.nodes;
  const locks = (which: string) => () =>
    postgres.query(`SELECT COUNT(*) FROM pg_locks WHERE relation = 'packages'::regclass AND ${which}`);
  // Catches it in the middle of sealing.
  const obstacle = spawn("psql", [postgres.url()]);
  obstacle.stdin.write("BEGIN; LOCK TABLE packages IN SHARE MODE;\n");
  await expect.poll(locks("mode = 'ShareLock'")).toBe("1");
  const pending = site.chat(frozen).catch(String);
  await expect.poll(locks("NOT granted")).toBe("1");
  // With more of its work next in line for that lock.
  const archive = { promptKey: "triage", reason: "Test" };
  const queued = site.send(frozen, `${RELEASES}/archive`, archive).catch(String);
  const waiting = "SELECT COUNT(*) > 0 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted";
  await expect.poll(() => postgres.query(waiting)).toBe("t");
  frozen.signal("SIGSTOP");
  obstacle.stdin.end();

  const archived = await site.send(other, `${RELEASES}/archive`, archive);
  frozen.signal("SIGCONT");
  expect(archived.status).toBe(200);
  await Promise.all([pending, queued]);
  await expect.poll(() => site.render(frozen)).toMatchObject({ code: "KEY_ARCHIVED" });
});
