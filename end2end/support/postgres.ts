import { execFileSync } from "node:child_process";
import { chmodSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort } from "./nginx.ts";

const INSTALLED = "/usr/lib/postgresql";

/** A cluster of its own, which a test may stop. */
export class Postgres {
  static readonly password = "p@ss/of the database";
  private readonly folder = mkdtempSync(join(tmpdir(), "promptgate-postgres-"));
  private port = 0;

  url(database = "postgres", port = this.port) {
    return `postgres://postgres:${encodeURIComponent(Postgres.password)}@127.0.0.1:${port}/${database}`;
  }

  async create() {
    this.port = await freePort();
    chmodSync(this.folder, 0o777);
    const options = "-D data -U postgres -A scram-sha-256 -E UTF8 --no-locale --no-sync";
    this.run(`echo '${Postgres.password}' > password; initdb ${options} --pwfile password`);
    this.start();
  }

  start(port = this.port) {
    this.run(`pg_ctl -D data -l log -w start -o '-p ${port} -k . -c listen_addresses=127.0.0.1'`);
  }

  /** As in a crash. */
  stop() {
    this.run("pg_ctl -D data -m immediate stop");
  }

  query(statement: string) {
    return execFileSync("psql", [this.url(), "-Atc", statement], { encoding: "utf8" }).trim();
  }

  remove() {
    this.run("pg_ctl -D data -m immediate stop || true");
    rmSync(this.folder, { recursive: true });
  }

  private run(script: string) {
    const newest = Math.max(...readdirSync(INSTALLED).map(Number));
    const shell = ["sh", "-ec", `PATH=${INSTALLED}/${newest}/bin:$PATH; ${script}`];
    // Postgres refuses to run as root.
    const [program, ...rest] =
      process.getuid?.() === 0 ? ["runuser", "-u", "postgres", "--", ...shell] : shell;
    execFileSync(program, rest, { cwd: this.folder, stdio: "pipe" });
  }
}
