import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { expect } from "@playwright/test";
import type { Product } from "./product.ts";

export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

/** Passes `path` on to the nodes, and nothing else, not even the host. Returns how to stop it. */
export async function startNginx(product: Product, port: number, path: string, ...nodes: number[]) {
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((it) => `${it}_temp_path ${it};`);
  product.write(
    "nginx.conf",
    `daemon off; master_process off; pid nginx.pid; events {}
    http {
      access_log off; ${folders.join(" ")}
      upstream nodes { ${nodes.map((node) => `server 127.0.0.1:${node} max_fails=0;`).join(" ")} }
      server {
        listen 127.0.0.1:${port};
        location / { return 404; }
        location ~ ^${path}(/|$) { proxy_pass http://nodes; }
      }
    }`,
  );
  const nginx = spawn("/usr/sbin/nginx", ["-p", product.folder, "-c", "nginx.conf", "-e", "nginx.log"]);
  const health = () => fetch(`http://127.0.0.1:${port}${path}/healthz`).then((it) => it.status, String);
  await expect.poll(health).toBe(200);
  return () => nginx.kill();
}
