// Checks against Contexa's own files, which are not part of this repository.
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { SHARED, test } from "../support/product.ts";

const KEY = "cortex.security-decision";
const read = (path: string) => readFileSync(join(SHARED, path), "utf8");
const manifests = readdirSync(join(SHARED, "vectors/contexa-manifests")).map((name) => ({
  name,
  text: read(`vectors/contexa-manifests/${name}`),
}));
const ADMIN = `echo four plain words suffice | promptgate user add admin --role admin --password-stdin >/dev/null
  promptgate token create --user admin --scope admin`;

test("six real manifests verify, and none does with a digit of any hash changed", async ({ product }) => {
  expect(manifests).toHaveLength(6);
  for (const { name, text } of manifests) {
    product.write(name, text);
    expect(product.run(`promptgate verify-manifest ${name}`)).toContain("verifies as a record");

    const hashes = [...text.matchAll(/(?<="(?:bundleHash|hash)" : ")[0-9a-f]/g)];
    expect(hashes).toHaveLength(12);
    for (const { 0: digit, index } of hashes) {
      product.write(
        "changed.json",
        text.slice(0, index) + (digit === "0" ? "1" : "0") + text.slice(index + 1),
      );
      expect(product.bash("promptgate verify-manifest changed.json")).toEqual({
        status: 1,
        output: expect.stringContaining("error: changed.json: "),
      });
    }
  }
});

test("they are registered as records", async ({ product }) => {
  await product.start("serve", "/setup");
  product.env.PROMPTGATE_TOKEN = product.run(ADMIN);
  for (const { name, text } of manifests) product.write(`prompt-bundles/manifests/${KEY}/${name}`, text);
  expect(product.run("promptgate push").match(/record .* created/g)).toHaveLength(6);
  expect(product.run("promptgate status").match(/AVAILABLE .* record only/g)).toHaveLength(6);
  expect(product.bash(`promptgate release ${KEY} 2026.10.17-v20.25 --to ACTIVE -m Try`).output).toContain(
    "BUNDLE_NOT_RUNNABLE",
  );
});

test("the settings and the requests on Contexa's page are accepted as written", async ({
  product,
  request,
}) => {
  const page = read("reference/contexa-page.ko.txt").replaceAll("\r", "");
  const provider = "providers: { local: { kind: openai, base-url: PROVIDER } }";
  const model = createServer((_, answer) => answer.end('{"choices": [{"message": {"content": "ALLOW"}}]}'));
  await new Promise<void>((ready) => model.listen(0, "127.0.0.1", ready));
  const { port } = model.address() as { port: number };
  const settings = page.match(/^contexa:\n(?: .*\n)+/m)?.[0];
  expect(settings).toContain("daily-call-cap");
  product.write("promptgate.yaml", settings + provider.replace("PROVIDER", `"http://127.0.0.1:${port}/v1"`));
  const rows = Array.from({ length: 20 }, (_, number) => `login ${number},ALLOW\n`);
  product.write(`prompts/suites/${KEY}.csv`, `event,expected\n${rows.join("")}`);
  for (const version of ["v19", "v20"]) {
    product.write(
      `prompts/${KEY}.md`,
      `---\nmodel: local/m\nbudget: { max-input-tokens: 99 }\n---\n${version} {{ event }}`,
    );
    product.run(`promptgate freeze ${KEY} ${version} -m Frozen`);
  }
  await product.start("serve", "/setup");
  product.env.PROMPTGATE_TOKEN = product.run(ADMIN);
  product.run(`promptgate push; promptgate release ${KEY} v19 --to ACTIVE -m First`);

  const headers = {
    authorization: `Bearer ${product.env.PROMPTGATE_TOKEN}`,
    "content-type": "application/json",
  };
  const [transition, rollback] = [...page.matchAll(/^POST (\S+)\n.*\n\n(\{[^}]*\})/gm)].map(
    ([, path, body]) =>
      async () => {
        const data = body.replace(/<(bundle|executing) version>/, "v20").replace("<rollback target>", "v19");
        const answer = await request.post(product.url + path, { headers, data });
        expect(answer.status(), await answer.text()).toBe(200);
        return answer.json();
      },
  );
  expect(await transition()).toMatchObject({
    applied: true,
    targetReleaseStatus: "SHADOW",
    gateState: "READY_FOR_EVAL_ONLY",
  });

  const started = await request.post(`${product.url}/api/v1/evaluations`, {
    headers,
    data: { promptKey: KEY, promptVersion: "v20" },
  });
  const run = `${product.url}/api/v1/evaluations/${(await started.json()).evaluationId}`;
  await expect.poll(async () => (await (await request.get(run, { headers })).json()).passed).toBe(true);
  model.close();
  product.run(`promptgate release ${KEY} v20 --to CANARY --percent 10 -m Next`);
  expect(await rollback()).toMatchObject({
    status: "EXECUTED",
    executionKey: expect.stringMatching(/^RBX-/),
  });
});
