import { readFileSync } from "node:fs";
import { Product, ROOT } from "./product.ts";
import type { Site } from "./site.ts";

export const FIXTURES = `${ROOT}/end2end/fixtures`;

/** The manual's commands for one database, as they stand there. */
export function restore(database: string) {
  const manual = readFileSync(`${ROOT}/docs/operations.md`, "utf8");
  return manual.split(`\n# ${database}\n`)[1].split(/\n\n|```/)[0];
}

/** A node that has not started yet, on what an earlier release stored. */
export function unpack(site: Site, fixture: string, database: string) {
  const node = new Product();
  site.nodes.push(node);
  Object.assign(node.env, site.env, { BACKUP: "backup" });
  node.run(`tar -xzf ${FIXTURES}/${fixture}/${database.toLowerCase()}.tar.gz; ${restore(database)}`);
  site.token = node.run("cat admin.token");
  node.env.PROMPTGATE_TOKEN = site.token;
  return node;
}
