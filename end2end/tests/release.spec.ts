import { expect, type Page } from "@playwright/test";
import { type Product, signIn, test } from "../support/product.ts";

async function open(page: Page, version: string) {
  await page.getByRole("navigation").getByRole("link", { name: "Releases" }).click();
  await page.getByRole("link", { name: version, exact: true }).click();
}

/** Fills in the form that holds a button, and presses that. */
async function submit(page: Page, button: string, fields: Record<string, string>) {
  const form = page.locator("form", { has: page.getByRole("button", { name: button }) });
  for (const [label, value] of Object.entries(fields)) await form.getByLabel(label).fill(value);
  await form.getByRole("button", { name: button }).click();
}

async function evaluate(page: Page, version: string) {
  await open(page, version);
  await page.getByRole("button", { name: "Run the suite" }).click();
  return page.getByRole("region", { name: "Result" });
}

/** The versions that answer 200 different users through the gateway, and how often. */
async function answering(demo: Product) {
  const token = demo.run(". promptgate-demo/demo.env; echo $APP_TOKEN");
  const counts: Record<string, number> = {};
  for (let user = 0; user < 200; user++) {
    const promptgate = { variables: { ticket: "A refund, please" }, event: { userId: `u${user}` } };
    const answer = await fetch(`${demo.url}/v1/chat/completions`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify({ model: "prompt/triage", promptgate }),
    });
    expect((await answer.json()).choices[0].message.content).toBe("billing");
    const version = answer.headers.get("x-promptgate-version") ?? "";
    counts[version] = (counts[version] ?? 0) + 1;
  }
  return counts;
}

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with JavaScript" : "without JavaScript", () => {
    test.use({ javaScriptEnabled });

    test("a change is released, stopped in an emergency, and reviewed", async ({ page, demo }) => {
      demo.run(
        'cd promptgate-demo; . ./demo.env; promptgate freeze triage v3 -m "More examples"; promptgate push',
      );
      await signIn(page, demo, "admin");
      await expect(page.getByRole("note")).toContainText("no language model");

      await open(page, "v3");
      await submit(page, "Move to SHADOW", { Reason: "Our next candidate" });
      await expect(page.getByRole("status")).toContainText("v3 AVAILABLE → SHADOW");
      await submit(page, "Start the canary", { "Share of traffic": "10", Reason: "Looks fine" });
      await expect(page.getByRole("alert")).toContainText("no finished evaluation");
      await expect(page.getByRole("alert")).toContainText("promptgate eval triage v3");
      await expect(page.getByLabel("Share of traffic")).toHaveValue("10");

      await expect(await evaluate(page, "v2-worse")).toContainText("Falls short");
      await expect(await evaluate(page, "v3")).toContainText("is measured and holds");

      await open(page, "v3");
      await submit(page, "Start the canary", { "Share of traffic": "10", Reason: "It passed" });
      await expect(page.getByRole("status")).toContainText("v3 SHADOW → CANARY 10%");
      // The salt is random: these bounds fail a sound canary less than once in a billion runs.
      const split = await answering(demo);
      expect(split.v3).toBeGreaterThan(0);
      expect(split.v1).toBeGreaterThan(140);

      await submit(page, "Resize the canary", {
        "Share of traffic": "25",
        Tenants: "acme",
        Reason: "One tenant",
      });
      await expect(page.getByRole("status")).toContainText("CANARY 25% of tenants acme");
      await submit(page, "Make it ACTIVE", { Reason: "The canary was quiet" });
      await expect(page.getByRole("status")).toContainText("v1 superseded");
      expect(await answering(demo)).toEqual({ v3: 200 });

      await submit(page, "Emergency stop", { Reason: "Refunds reach the wrong team" });
      await expect(page.getByRole("status")).toContainText("v1 DEPRECATED → ACTIVE");
      expect(await answering(demo)).toEqual({ v1: 200 });

      await page.getByRole("link", { name: "Approvals 1" }).click();
      await submit(page, "Approve", {});
      await expect(page.getByRole("alert")).toContainText("Nobody can review their own");
      await page.getByRole("button", { name: "Sign out" }).click();
      await signIn(page, demo, "reviewer");
      await page.getByRole("link", { name: "Approvals" }).click();
      await submit(page, "Approve", { Reason: "Right call" });
      await expect(page.getByRole("region", { name: "Reviewed lately" })).toContainText(
        "by reviewer: Right call",
      );

      await page.getByRole("link", { name: "Releases" }).click();
      await page.getByRole("link", { name: "History" }).click();
      await page.getByLabel("Prompt").selectOption("triage");
      await page.getByRole("button", { name: "Show" }).click();
      await expect(page.getByRole("region", { name: "Live in" })).toContainText(/v1 · .* by admin: Refunds/);
    });
  });
}
