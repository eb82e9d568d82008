import { expect, type Page } from "@playwright/test";
import { type Product, signIn, test } from "../support/product.ts";

async function open(page: Page, version: string) {
  await page.getByRole("navigation").getByRole("link", { name: "Releases" }).click();
  await page.getByRole("link", { name: version, exact: true }).click();
}

async function changeUser(page: Page, demo: Product, user: string) {
  await page.getByRole("button", { name: "Sign out" }).click();
  await signIn(page, demo, user);
  await page.getByRole("link", { name: "Approvals" }).click();
}

test.use({ javaScriptEnabled: false });

test("a blocked canary is waived by two admins, promoted in an emergency, and stays marked", async ({
  page,
  demo,
}) => {
  demo.run(`. promptgate-demo/demo.env
    promptgate eval triage v2-worse || true
    promptgate release triage v2-worse --to SHADOW -m Next`);
  await signIn(page, demo, "admin");
  await open(page, "v2-worse");
  const canary = page.getByRole("group", { name: "Canary settings" });
  await canary.getByLabel("Share of traffic").fill("10");
  await canary.getByLabel("Reason").fill("The suite predates the new labels");
  await canary.getByText("Make an exception").click();
  await canary.getByRole("button", { name: "Ask for a waiver" }).click();
  await expect(page.getByRole("status")).toContainText("Approval is asked for the waiver");
  await expect(page.getByText("Awaits approval")).toBeVisible();

  await page.getByRole("link", { name: "Open the queue" }).click();
  const request = page.getByRole("region", { name: "Waiver for triage v2-worse SHADOW → CANARY" });
  await expect(request).toContainText("An evaluation meets the policy");
  await request.getByLabel("Reason").fill("Fine by me");
  await request.getByRole("button", { name: "Approve" }).click();
  await expect(page.getByRole("alert")).toContainText("Nobody can review their own");
  await expect(request.getByLabel("Reason")).toHaveValue("Fine by me");

  await changeUser(page, demo, "reviewer");
  await request.getByLabel("Reason").fill("The lost cases are outdated");
  await request.getByRole("button", { name: "Approve" }).click();
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
  await open(page, "v2-worse");
  const waivers = page.getByRole("region", { name: "Waivers of this hash" });
  await expect(waivers).toContainText("by reviewer: The lost cases are outdated");

  const promotion = page.getByRole("group", { name: "Promotion" });
  await promotion.getByLabel("Reason").fill("The old labels break billing");
  await promotion.getByRole("button", { name: "Make it ACTIVE" }).click();
  await expect(page.getByRole("alert")).toContainText("The evaluation falls short");
  await promotion.getByText("Make an exception").click();
  await promotion.getByRole("button", { name: "Waive in an emergency" }).click();
  await expect(page.getByRole("status")).toContainText("CANARY → ACTIVE, by waiver");
  await expect(page.getByText("Waived, not reviewed")).toBeVisible();

  await changeUser(page, demo, "admin");
  const emergency = page.getByRole("region", { name: "Emergency waiver for triage" });
  await emergency.getByLabel("Reason").fill("It could have waited");
  await emergency.getByRole("button", { name: "Reject" }).click();
  await page.getByRole("navigation").getByRole("link", { name: "Releases" }).click();
  await expect(page.getByRole("row", { name: "v2-worse" })).toContainText(/ACTIVE.*Waiver rejected/);
});
