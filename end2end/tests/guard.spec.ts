import { expect } from "@playwright/test";
import { type Product, signIn, test } from "../support/product.ts";

const IN_DEMO = "cd promptgate-demo; . ./demo.env";
const POLICY = "guard: { min-samples: 10, min-time: 1s, promote: auto, margin: 0.1 }";

/** An application that reports wrong labels, and sends tickets until the rollout is over. */
async function trafficUntilItEnds(demo: Product) {
  const [app, admin] = demo.run(`${IN_DEMO}; echo $APP_TOKEN $PROMPTGATE_TOKEN`).split(" ");
  const call = (token: string | undefined, path: string, body?: object) =>
    fetch(`${demo.url}${path}`, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify(body),
    });
  const ticket = async (userId: string) => {
    const promptgate = { variables: { ticket: "Gift voucher refund" }, event: { userId } };
    const answer = await call(app, "/v1/chat/completions", { model: "prompt/triage", promptgate });
    if ((await answer.json()).choices[0].message.content !== "billing") {
      const requestId = answer.headers.get("x-promptgate-request-id");
      expect((await call(app, "/api/v1/outcomes", { requestId, ok: false })).status).toBe(200);
    }
  };
  for (let round = 0; ; round++) {
    await Promise.all([0, 1, 2, 3, 4, 5, 6, 7].map((user) => ticket(`u${round}-${user}`)));
    const [latest] = (await (await call(admin, "/api/v1/rollouts?promptKey=triage")).json()).rollouts;
    if (latest.ending) return latest.status;
  }
}

test("a canary that fails in traffic stops itself, and a sound one becomes ACTIVE", async ({
  page,
  demo,
}) => {
  test.slow();
  const started = demo.run(`${IN_DEMO}
    echo '${POLICY}' >> prompts/suites/triage.yaml
    sed -i 's/^=== USER ===/"Gift voucher" -> bug\\n&/' prompts/triage.md
    promptgate freeze triage v3 -m "One example is wrong, and the suite has no case for it"
    promptgate push
    promptgate eval triage v3
    promptgate release triage v3 --to SHADOW -m "It passed"
    promptgate release triage v3 --to CANARY --guard -m "Let traffic decide"`);
  expect(started).toContain("Its steps are 5%, 25%, 50%");
  expect(await trafficUntilItEnds(demo)).toBe("STOPPED");
  expect(demo.run(`${IN_DEMO}; promptgate rollout triage`)).toContain("Stopped: triage v3");

  await signIn(page, demo, "admin");
  await page.getByRole("navigation").getByRole("link", { name: "Approvals" }).click();
  await expect(page.getByRole("main")).toContainText("had reported failures");
  await page.getByRole("navigation").getByRole("link", { name: "Rollouts" }).click();
  await page.getByRole("link", { name: "triage v3" }).click();
  await expect(page.getByRole("alert")).toContainText("Rolled back by the guard");
  await expect(page.getByRole("figure", { name: "Requests that failed" }).locator("canvas")).toBeVisible();

  demo.run(`${IN_DEMO}
    promptgate eval triage v2-better
    promptgate release triage v2-better --to SHADOW -m "It passed"`);
  await page.goto(`${demo.url}/releases/detail?promptKey=triage&promptVersion=v2-better`);
  const start = page.getByRole("button", { name: "Start the canary" });
  const form = page.locator("form", { has: start });
  await form.getByLabel(/^Guard/).selectOption("Watches it and grows it");
  await form.getByLabel("Drawn into the canary").selectOption("Each request");
  await form.getByLabel("Reason").fill("Let traffic decide");
  await start.click();
  await page.getByRole("link", { name: "triage v2-better" }).click();
  await expect(page.getByRole("main")).toContainText("no request has come at 5%");

  expect(await trafficUntilItEnds(demo)).toBe("PROMOTED");

  await expect(page.getByRole("status")).toContainText("Made ACTIVE by the guard");
  expect(demo.run(`${IN_DEMO}; promptgate status triage`)).toMatch(/v2-better +ACTIVE/);
});
