import { expect } from "@playwright/test";
import { Model } from "../support/model.ts";
import { ROOT, test } from "../support/product.ts";

const EXAMPLES = `${ROOT}/examples`;

test("the SDK examples get their answers", async ({ demo }) => {
  const model = new Model();
  await model.start();
  const run = (command: string) => demo.runAsync(`. promptgate-demo/demo.env; ${command}`);

  expect(await run(`python ${EXAMPLES}/python/gateway.py`)).toBe("v1 billing");
  expect(await run(`npm --prefix ${EXAMPLES}/typescript start --silent`)).toBe("v1 billing");
  const direct = `OPENAI_BASE_URL=${model.url} OPENAI_API_KEY=none`;
  expect(await run(`${direct} python ${EXAMPLES}/python/render_and_report.py`)).toMatch(
    /^v1 billing\nsealed as PKG-/,
  );
  model.stop();
});

test("the pull-request job passes a better version, and fails drift and a worse one", async ({ demo }) => {
  const git = "git -c user.name=ci -c user.email=ci@example.com";
  const inWorkspace = (script: string) => demo.bash(`set -e; cd promptgate-demo; . ./demo.env; ${script}`);
  const job = (change: string) =>
    inWorkspace(`${change}; git add prompts prompt-bundles; ${git} commit -qm Change
      export PROMPTGATE_TOKEN=$(promptgate token create --user admin --scope publish)
      ${EXAMPLES}/pull-request/evaluate.sh HEAD~`);
  inWorkspace(`git init -q; promptgate pin; git add prompts prompt-bundles; ${git} commit -qm Start`);

  const better = job("promptgate freeze triage v3 -m Better");
  expect(better.status, better.output).toBe(0);
  expect(better.output).toContain("PASSED");
  const drifted = job("sed -i '/-> b/d' prompts/triage.md");
  expect(drifted.status).toBe(1);
  expect(drifted.output).toContain("TRIAGE_SYSTEM");
  const worse = job("promptgate pin; promptgate freeze triage v4 -m Shorter");
  expect(worse.status).toBe(1);
  expect(worse.output).toMatch(/v4.*FAILED|FAILED.*v4/s);
});
