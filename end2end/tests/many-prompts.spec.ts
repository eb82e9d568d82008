import { expect } from "@playwright/test";
import { PASSWORD, test } from "../support/site.ts";

test("above 50 prompts, the inspector says what its table of versions leaves out", async ({ page, site }) => {
  await site.open();
  const keys = Array.from({ length: 50 }, (_, number) => `p${number}`);
  for (const key of keys) site.write(key, "=== SYSTEM ===\nSay.\n=== USER ===\n{{ ticket }}");
  const each = (command: string) => `for key in ${keys.join(" ")}; do promptgate ${command}; done`;
  await site.first.runAsync(`${each("freeze $key v1 -m Test")}
    promptgate push
    ${each("release $key v1 --to ACTIVE -m First")}`);
  for (const key of [...keys, "triage"]) await site.chat(site.first, "x", {}, { model: `prompt/${key}` });

  await page.goto(site.first.url);
  await page.getByLabel("User name").fill("admin");
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.getByRole("link", { name: "Inspector", exact: true }).click();
  const versions = page.getByRole("region", { name: "Versions", exact: true });
  await expect(versions).toContainText("These hold 50 of the 51 packages");
  await expect(versions).not.toContainText("triage");

  await page.goto(`${page.url()}?promptKey=triage`);
  await expect(versions).toContainText("triage");
  await expect(versions).not.toContainText("These hold");
});
