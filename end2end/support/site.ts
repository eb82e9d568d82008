import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test as base, expect } from "@playwright/test";
import { Model } from "./model.ts";
import { Postgres } from "./postgres.ts";
import { Product } from "./product.ts";

export const PASSWORD = "a long enough password";
export const RELEASES = "/api/v1/prompt-quality/releases";
export const PACKAGE_ID = "x-promptgate-package-id";
const BUDGET = "{ max-input-tokens: 4000, token-counting: estimate, cache: off, compaction: refuse }";

/** An installation: nodes that share one database and one key, and a provider. */
export class Site {
  readonly model = new Model();
  readonly nodes: Product[] = [];
  /** The allocator would reserve 1 GiB at once, which a cap on memory counts as used. */
  readonly env: NodeJS.ProcessEnv = { MIMALLOC_ARENA_RESERVE: "32MiB" };
  /** More settings of `mock`, and further providers. */
  providers: Record<string, object> = {};
  token = "";

  get first() {
    return this.nodes[0];
  }

  /** Starts the nodes together, and makes `triage` v1 live. Every request is sealed. */
  async open(count = 1) {
    await Promise.all(Array.from({ length: count }, () => this.addNode()));
    const add = `promptgate user add admin --role admin --password-stdin --with-token <<<'${PASSWORD}'`;
    this.token = this.first.run(add);
    for (const node of this.nodes) node.env.PROMPTGATE_TOKEN = this.token;
    const cases = Array.from({ length: 20 }, (_, number) => `invoice ${number},billing\n`);
    this.first.write("prompts/suites/triage.csv", `ticket,expected\n${cases.join("")}`);
    await this.push("triage", "v1", "=== SYSTEM ===\nYou are v1.\n=== USER ===\n{{ ticket }}");
    await this.first.runAsync("promptgate release triage v1 --to ACTIVE -m First");
  }

  async addNode(more: NodeJS.ProcessEnv = {}) {
    const node = new Product();
    this.nodes.push(node);
    const usual = { kind: "openai", "base-url": this.model.url };
    const named = Object.entries({ mock: {}, ...this.providers });
    const providers = Object.fromEntries(named.map(([name, own]) => [name, { ...usual, ...own }]));
    node.write("promptgate.yaml", JSON.stringify({ providers, evidence: { "sample-percent": 100 } }));
    const key = { PROMPTGATE_KEY_FILE: join(this.first.folder, "data/signing.key") };
    Object.assign(node.env, key, this.env, this.token && { PROMPTGATE_TOKEN: this.token }, more);
    await node.start("serve", "listening on");
    return node;
  }

  restart(node: Product) {
    return node.start("serve", "listening on", portOf(node));
  }

  write(key: string, body: string, front = "") {
    const settings = `model: mock/m\nbudget: ${BUDGET}\nscenario-families: [QUALITY]\n${front}`;
    this.first.write(`prompts/${key}.md`, `---\n${settings}\n---\n${body}`);
  }

  push(key: string, version: string, body: string, front = "") {
    this.write(key, body, front);
    return this.first.runAsync(`promptgate freeze ${key} ${version} -m Test; promptgate push ${key}`);
  }

  /** Makes a version of `triage` that has passed its evaluation, and leaves it in SHADOW. */
  async qualify(version: string) {
    await this.push("triage", version, `=== SYSTEM ===\nYou are ${version}.\n=== USER ===\n{{ ticket }}`);
    await this.first.runAsync(`promptgate eval triage ${version}
      promptgate release triage ${version} --to SHADOW -m Next`);
  }

  send(at: { url: string }, path: string, body?: object | string, token = this.token) {
    return fetch(at.url + path, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${token}` },
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });
  }

  async json(at: { url: string }, path: string, body?: object) {
    return (await this.send(at, path, body)).json();
  }

  chat(at: { url: string }, ticket = "invoice", event = {}, more = {}) {
    const promptgate = { variables: { ticket }, event };
    return this.send(at, "/v1/chat/completions", { model: "prompt/triage", promptgate, ...more });
  }

  render(at: { url: string }, fields = {}) {
    return this.json(at, "/api/v1/render", { promptKey: "triage", variables: { ticket: "x" }, ...fields });
  }

  /** Keeps eight requests in flight, and gathers the ids of the packages that were acknowledged. */
  load(at: { url: string }) {
    const sealed: string[] = [];
    let running = true;
    const worker = async () => {
      while (running) {
        const answer = await this.chat(at).catch(() => undefined);
        const id = answer?.headers.get(PACKAGE_ID);
        if (id) sealed.push(id);
        await answer?.text().catch(String);
      }
    };
    const workers = Promise.all(Array.from({ length: 8 }, worker));
    return {
      sealed,
      async more(count: number) {
        const wanted = sealed.length + count;
        await expect.poll(() => sealed.length).toBeGreaterThan(wanted);
      },
      stop() {
        running = false;
        return workers;
      },
    };
  }

  /** Asserts that the log verifies under the key, and that each of the packages is in it. */
  async expectIntact(node: Product, packageIds: string[], key = "$(promptgate evidence public-key)") {
    await node.runAsync(`promptgate evidence export --out log.jsonl
      promptgate evidence verify log.jsonl --key "${key}"`);
    const lines = readFileSync(join(node.folder, "log.jsonl"), "utf8").trim().split("\n");
    const stored = new Set(lines.map((line) => JSON.parse(line).columns?.packageId));
    expect(packageIds.length).toBeGreaterThan(0);
    expect(packageIds.filter((id) => !stored.has(id))).toEqual([]);
  }
}

export function portOf(node: Product) {
  return Number(new URL(node.url).port);
}

export const test = base.extend<{ site: Site; postgres: Postgres }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  site: async ({}, use) => {
    const site = new Site();
    await site.model.start();
    await use(site);
    site.model.stop();
    await Promise.all(site.nodes.map((node) => node.stop()));
  },
  postgres: async ({ site }, use) => {
    const postgres = new Postgres();
    await postgres.create();
    site.env.PROMPTGATE_DATABASE = postgres.url();
    await use(postgres);
    await Promise.allSettled(site.nodes.map((node) => node.end()));
    postgres.remove();
  },
});
