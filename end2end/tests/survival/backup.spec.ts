import { readdirSync, readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { FIXTURES, restore, unpack } from "../../support/fixtures.ts";
import type { Product } from "../../support/product.ts";
import { type Site, test } from "../../support/site.ts";

async function loseAllButABackup(site: Site, node: Product) {
  const load = site.load(node);
  await load.more(50);
  const before = [...load.sealed];
  await node.runAsync("promptgate backup --out saved");
  await load.more(20);
  await load.stop();
  const key = node.run("promptgate evidence public-key");
  await node.end("SIGKILL");
  node.run("rm -r data");
  node.env.BACKUP = "saved";
  return async () => {
    await site.restart(node);
    const after = site.load(node);
    await after.more(10);
    await after.stop();
    await site.expectIntact(node, [...before, ...after.sealed], key);
  };
}

test("a backup of SQLite under load is restored as the manual says", async ({ site }) => {
  await site.open();
  const expectItBack = await loseAllButABackup(site, site.first);
  expect(site.first.run("stat -c %a saved saved/signing.key")).toBe("700\n600");
  site.first.run(restore("SQLite"));
  await expectItBack();
  const again = site.first.bash("promptgate backup --out saved");
  expect(again).toEqual({ status: 2, output: expect.stringContaining("exists") });
});

test("a backup of Postgres under load is restored as the manual says", async ({ site, postgres }) => {
  site.env.PROMPTGATE_DATABASE += "?ssl-mode=disable&statement-cache-capacity=99";
  await site.open();
  const expectItBack = await loseAllButABackup(site, site.first);
  postgres.query("CREATE DATABASE restored");
  site.first.env.PROMPTGATE_DATABASE = postgres.url("restored");
  expect(site.first.bash("promptgate backup").output).toContain("no server has started");
  site.first.run(restore("Postgres"));
  await expectItBack();
});

test("a database from a newer release is refused untouched", async ({ site }) => {
  await site.open();
  const node = site.first;
  await node.end();
  const newer = "INSERT INTO _sqlx_migrations VALUES (9999, 'newer', 0, 1, x'00', 0)";
  node.write("newer.py", `import sqlite3\nsqlite3.connect("data/promptgate.db").executescript("${newer}")`);
  const before = node.run("python newer.py; sha256sum data/promptgate.db data/signing.key");
  for (const command of ["serve --listen 127.0.0.1:0", "user list"]) {
    const { status, output } = node.bash(`promptgate ${command}`);
    expect([status, output]).toEqual([2, expect.stringContaining("a newer promptgate")]);
  }
  expect(node.run("sha256sum data/promptgate.db data/signing.key")).toBe(before);
});

async function expectWhole(site: Site, fixture: string, database: string) {
  const node = unpack(site, fixture, database);
  node.run('promptgate check; promptgate evidence verify export.jsonl --key "$(cat public.key)"');

  await node.start("serve", "listening on");

  for (const line of readFileSync(`${node.folder}/answers.jsonl`, "utf8").trim().split("\n")) {
    const { path, answer } = JSON.parse(line);
    expect(await site.json(node, path), path).toMatchObject(answer);
  }
  const { messages } = JSON.parse(node.run("cat render.json"));
  expect(await site.render(node)).toMatchObject({ messages });
  node.run(`promptgate evidence export --out now.jsonl
    promptgate evidence verify now.jsonl --key "$(cat public.key)" --since export.jsonl`);
  expect(node.output).not.toContain("ERROR");
}

for (const fixture of readdirSync(FIXTURES).filter((name) => name.startsWith("v"))) {
  test(`what ${fixture} stored in SQLite opens whole`, ({ site }) => expectWhole(site, fixture, "SQLite"));
  test(`what ${fixture} stored in Postgres opens whole`, async ({ site, postgres }) => {
    await expectWhole(site, fixture, "Postgres");
    expect(postgres.query("SELECT COUNT(*) > 0 FROM packages")).toBe("t");
  });
}
