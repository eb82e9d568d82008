import { type ChildProcess, execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { test as base, expect, type Page } from "@playwright/test";

export const ROOT = resolve(import.meta.dirname, "../..");
/** Reference material that is kept beside the repository, and may be absent. */
export const SHARED = resolve(ROOT, "../shared");
const BINARIES = join(process.env.CARGO_TARGET_DIR ?? join(ROOT, "target"), "debug");

/** An empty folder in which to run the built binary. */
export class Product {
  readonly folder = mkdtempSync(join(tmpdir(), "promptgate-"));
  readonly env: NodeJS.ProcessEnv = { PATH: `${BINARIES}:${ROOT}/end2end/.venv/bin:${process.env.PATH}` };
  url = "";
  /** All that the server has printed. */
  output = "";
  /** Flags of `ulimit`, for the server. */
  ulimit = "";
  private server?: ChildProcess;

  /** Starts `demo` or `serve` on a free port, and waits until it has printed `until`. */
  async start(command: string, until: string, port = 0) {
    // With this signal ignored, a write past a limit on file size fails as on a full disk.
    const limit = this.ulimit && `ulimit ${this.ulimit};`;
    const script = `trap '' XFSZ; ${limit} exec promptgate ${command} --listen 127.0.0.1:${port}`;
    const server = spawn("bash", ["--norc", "-c", script], { cwd: this.folder, env: this.env });
    this.output = "";
    this.server = server;
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (text) => {
        this.output += text;
      });
    }
    await expect.poll(() => this.output, { timeout: 60_000, intervals: [50] }).toContain(until);
    this.url = this.printed(/listening on (\S+)/);
    this.env.PROMPTGATE_URL = this.url;
  }

  printed(pattern: RegExp) {
    expect(this.output).toMatch(pattern);
    return this.output.match(pattern)?.[1] ?? "";
  }

  write(path: string, text: string) {
    mkdirSync(dirname(join(this.folder, path)), { recursive: true });
    writeFileSync(join(this.folder, path), text);
  }

  bash(script: string) {
    const { status, stdout, stderr } = spawnSync("bash", ["--norc", "-c", script], {
      cwd: this.folder,
      env: this.env,
      encoding: "utf8",
    });
    return { status, output: stdout + stderr };
  }

  /** Runs a script that must succeed, and returns what it printed. */
  run(script: string) {
    const { status, output } = this.bash(`set -e\n${script}`);
    expect(status, output).toBe(0);
    return output.trim();
  }

  /** Like `run`, for a script that calls a server in this process. */
  async runAsync(script: string) {
    const options = { cwd: this.folder, env: this.env, maxBuffer: 1 << 26 };
    const ran = promisify(execFile)("bash", ["--norc", "-c", `set -e\n${script}`], options);
    const { stdout } = await ran.catch((error) => {
      throw new Error(`${error.message}\n${error.stdout}`);
    });
    return stdout.trim();
  }

  /** Sets one of the running server's limits, as `prlimit` names it. */
  limit(resource: string, value: number | "unlimited") {
    this.run(`prlimit --pid ${this.server?.pid} --${resource}=${value}:`);
  }

  signal(signal: "SIGSTOP" | "SIGCONT") {
    this.server?.kill(signal);
  }

  async end(signal: "SIGTERM" | "SIGKILL" = "SIGTERM") {
    const server = this.server;
    this.server = undefined;
    if (!server) return;
    expect(server.exitCode ?? server.signalCode, this.output).toBeNull();
    server.kill(signal);
    const [code] = await once(server, "exit");
    if (signal === "SIGTERM") expect(code, "SIGTERM ends the server cleanly").toBe(0);
  }

  async stop() {
    await this.end();
    rmSync(this.folder, { recursive: true });
  }
}

export const test = base.extend<{ product: Product; demo: Product }, { demoFolder: string }>({
  // A demo's first start sends its own traffic, which takes seconds, so each test goes on from a copy.
  demoFolder: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const first = new Product();
      await first.start("demo", "Ctrl-C");
      // The guard's stop of `help` is confirmed, so that a test's approvals are the only ones.
      first.run(`. promptgate-demo/demo.env
        PROMPTGATE_TOKEN=$REVIEWER_TOKEN promptgate approve $(promptgate approvals | grep -om1 'RBX-[0-9a-f-]*')`);
      await first.end();
      await use(first.folder);
      await first.stop();
    },
    { scope: "worker" },
  ],
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  product: async ({}, use) => {
    const product = new Product();
    await use(product);
    await product.stop();
  },
  demo: async ({ product, demoFolder }, use) => {
    cpSync(demoFolder, product.folder, { recursive: true });
    await product.start("demo", "Ctrl-C");
    await use(product);
  },
  page: async ({ page }, use) => {
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => {
      // A refusal is a page with a 4xx status, which the browser logs too.
      const refusal = /status of (400|401|403|409|422)/.test(message.text());
      if (message.type() === "error" && !refusal) errors.push(`${message.text()} ${message.location().url}`);
    });
    await use(page);
    expect(errors).toEqual([]);
  },
});

export async function signIn(page: Page, demo: Product, user: string) {
  await page.goto(demo.url);
  await page.getByLabel("User name").fill(user);
  await page.getByLabel("Password").fill(demo.printed(new RegExp(`${user} +password (\\S+)`)));
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.getByRole("navigation", { name: "Sections" }).getByRole("link", { name: "Releases" }).click();
  await expect(page.getByRole("heading", { name: "Releases" })).toBeVisible();
}
