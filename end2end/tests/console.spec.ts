import { expect } from "@playwright/test";
import { signIn, test } from "../support/product.ts";

test("the set-up link makes the first admin, once", async ({ page, product }) => {
  await product.start("serve", "/setup?code=");
  const link = product.printed(/(\S+\/setup\?code=\S+)/);
  await page.goto(link);
  await page.getByLabel("User name").fill("admin");
  await page.getByLabel("Password").fill("four plain words suffice");
  await page.getByRole("button", { name: "Create the account" }).click();
  await expect(page.getByText("No prompts yet")).toBeVisible();

  await page.goto(link);
  await expect(page.getByRole("alert")).toContainText("has been used");
});

test("the islands come alive: a hash is copied, and the queue's count keeps up", async ({
  page,
  context,
  demo,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.clock.install();
  await signIn(page, demo, "admin");
  await page.locator('a[href$="promptKey=triage&promptVersion=v1"]').first().click();
  await page.getByRole("button", { name: "Copy" }).click();
  const hash = await page.evaluate(() => navigator.clipboard.readText());
  expect(demo.run("cat promptgate-demo/prompt-bundles/manifests/triage/v1.json")).toContain(
    `"bundleHash": "${hash}"`,
  );

  demo.run(`. promptgate-demo/demo.env
    promptgate eval triage v2-better
    promptgate release triage v2-better --to SHADOW -m Next
    promptgate release triage v2-better --to CANARY --percent 5 -m Next
    promptgate rollback triage --emergency -m Stop`);
  await page.clock.fastForward("00:20");
  await expect(page.getByRole("link", { name: "Approvals 1" })).toBeVisible();
});
