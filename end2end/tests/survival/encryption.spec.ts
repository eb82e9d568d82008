import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { expect } from "@playwright/test";
import { unpack } from "../../support/fixtures.ts";
import type { Postgres } from "../../support/postgres.ts";
import { type Product, ROOT } from "../../support/product.ts";
import { PACKAGE_ID, type Site, test } from "../../support/site.ts";

const COPIES = 3000;
const COLUMNS =
  "prompt_key, scope, version, stage, captured_at, user_key, decision, salt, dictionary, payload";
const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");

function query(node: Product, postgres: Postgres | undefined, statement: string) {
  if (postgres) return postgres.query(statement);
  const script = `import sqlite3, sys
with sqlite3.connect("data/promptgate.db", timeout=30) as database: print(*database.execute(sys.argv[1]).fetchone() or [])`;
  return node.run(`python -c '${script}' "${statement}"`);
}

/** Those of the texts that are in the database's files, a dump, a backup or a log, as text or as hex. */
function leaked(node: Product, postgres: Postgres | undefined, known: string[], how = "--without-key") {
  node.write("server.log", node.output);
  node.run(`rm -rf saved; promptgate backup --out saved ${how}`);
  const dumps = `pg_dump "$PROMPTGATE_DATABASE" >live.sql; pg_restore -f saved.sql saved/promptgate.dump`;
  if (postgres) node.run(dumps);
  const places = `data saved server.log ${postgres ? "live.sql saved.sql" : ""}`;
  const isFound = (text: string) =>
    node.bash(`grep -rqaF -e '${text}' -e ${Buffer.from(text).toString("hex")} ${places}`).status !== 1;
  return known.filter(isFound);
}

async function survivesAKill(site: Site, database: string, postgres?: Postgres) {
  const node = unpack(site, "v0.1.0", database);
  const known = ["A refund", "userId", sha256("kept")];
  const sql = (statement: string) => query(node, postgres, statement);
  // More of what that release stored, so that there is a middle to be killed in.
  sql(`WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < ${COPIES})
    INSERT INTO packages (leaf_index, package_id, request_key, ${COLUMNS})
    SELECT 1000000 + n, 'copy' || n, 'copy' || n, ${COLUMNS} FROM copies,
      (SELECT * FROM packages WHERE user_key = '${sha256("kept")}' LIMIT 1) AS one`);
  expect(node.bash("promptgate backup --out early --without-key").output).toContain("not encrypted yet");
  expect(leaked(node, postgres, known, "")).toEqual(expect.arrayContaining(known.slice(1)));

  const first = spawn("promptgate", ["serve", "--listen", "127.0.0.1:0"], {
    cwd: node.folder,
    env: node.env,
  });
  const done = () => Number(sql("SELECT value FROM meta WHERE name = 'encrypted-up-to'"));
  await expect.poll(done, { intervals: [10] }).toBeGreaterThan(0);
  first.kill("SIGKILL");
  await once(first, "exit");
  expect(done()).toBeGreaterThan(0);
  expect(done()).toBeLessThan(1_000_000 + COPIES);

  await node.start("serve", "listening on");
  expect(leaked(node, postgres, known)).toEqual([]);
  node.run(`promptgate evidence export --out now.jsonl
    promptgate evidence verify now.jsonl --key public.key --since export.jsonl; grep -q 'A refund' now.jsonl`);
  const [{ holdId, packages }] = (await site.json(node, "/api/v1/evidence/holds")).holds;
  expect(packages).toBeGreaterThan(COPIES);
  await site.json(node, `/api/v1/evidence/holds/${holdId}/lift`, { reason: "Done" });
  expect(node.run("promptgate evidence erase --user kept -m Asked")).toContain(`${packages} packages erased`);
}

async function tellsNothing(site: Site, postgres?: Postgres) {
  await site.open();
  const node = site.first;
  const event = {
    userId: "patient-4711",
    tenantId: "clinic-of-seoul",
    id: "visit-2093",
    resourceUri: "/chart/881",
  };
  const seal = async () =>
    (await site.chat(node, "my invoice for chemotherapy", event)).headers.get(PACKAGE_ID) ?? "";
  const ids = [await seal()];
  node.run("promptgate evidence public-key >first.key; promptgate evidence checkpoint >first.txt");
  for (const kept of ["second.txt", "third.txt"]) {
    await node.runAsync(`promptgate key rotate; promptgate evidence checkpoint >${kept}`);
    ids.push(await seal());
  }
  await node.runAsync(`promptgate add-case ${ids[0]}; promptgate eval triage v1 || true`);
  await site.json(node, "/api/v1/evidence/holds", { userId: event.userId, reason: "A case" });

  const known = ["chemotherapy", "You are v1", ...Object.values(event), ...Object.values(event).map(sha256)];
  expect(leaked(node, postgres, known)).toEqual([]);
  await site.expectIntact(node, ids, "first.key");
  for (const earlier of ["first.txt", "second.txt", "third.txt"]) {
    node.run(`promptgate evidence verify log.jsonl --key first.key --since ${earlier}`);
  }
  const second = `node ${ROOT}/examples/verify/verify.mjs`;
  expect(node.run(`${second} log.jsonl first.key`)).toContain("2 rotations");
  node.run("sed 's/chemotherapy/physiotherapy/' log.jsonl >forged.jsonl");
  expect(node.bash(`${second} forged.jsonl first.key`).status).toBe(1);
}

test("the first encryption of SQLite survives a kill", ({ site }) => survivesAKill(site, "SQLite"));
test("the first encryption of Postgres survives a kill", ({ site, postgres }) =>
  survivesAKill(site, "Postgres", postgres));
test("SQLite tells nothing without the keys, which rotate", ({ site }) => tellsNothing(site));
test("Postgres tells nothing without the keys, which rotate", ({ site, postgres }) =>
  tellsNothing(site, postgres));
