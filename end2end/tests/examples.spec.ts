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

test("the pull-request job judges a change, and leaves main's rollout as it was", async ({ demo }) => {
  const git = "git -c user.name=ci -c user.email=ci@example.com";
  const inWorkspace = (script: string) => demo.run(`cd promptgate-demo; . ./demo.env; ${script}`);
  const job = (change: string) =>
    demo.bash(`set -e; cd promptgate-demo; . ./demo.env; ${change}; git add prompts; ${git} commit -qm Change
      export PROMPTGATE_TOKEN=$(promptgate token create --user admin --scope publish)
      ${EXAMPLES}/pull-request/evaluate.sh HEAD~ >../summary.md`);
  inWorkspace(`git init -q; promptgate pin; git add prompts; ${git} commit -qm Start
    promptgate eval triage v2-better; promptgate release triage v2-better --to SHADOW -m Next
    promptgate release triage v2-better --to CANARY --guard -m Guarded`);
  const main = () => inWorkspace("promptgate status --json; promptgate rollout triage; promptgate history");
  const before = main();

  const better = job(`sed -i 's/^=== USER ===/Be brief.\\n&/' prompts/triage.md; promptgate pin
    sed -i '$d' prompts/suites/triage.jsonl`);
  expect(better.status, better.output).toBe(0);
  expect(demo.run("cat summary.md")).toMatch(
    /^### `triage` `working-tree`: PASSED.*0 case.s. are added and 1 removed/s,
  );
  const drifted = job("sed -i '/-> b/d' prompts/triage.md");
  expect([drifted.status, drifted.output]).toEqual([1, expect.stringContaining("TRIAGE_SYSTEM")]);
  expect(job("sed -i /Be.brief/d prompts/triage.md; promptgate pin").status).toBe(1);
  expect(demo.run("cat summary.md")).toContain("FAILED");
  expect(main()).toBe(before);
});
