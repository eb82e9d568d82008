import { expect } from "@playwright/test";
import { signIn, test } from "../support/product.ts";

test("the dashboard leads to a finding on its line, which is inspected again", async ({ page, demo }) => {
  await signIn(page, demo, "admin");
  await page.getByRole("link", { name: "Inspector", exact: true }).click();
  const card = (name: string) => page.getByRole("region", { name, exact: true });
  await expect(card("Fact accuracy").locator("canvas")).toBeVisible();

  const entry = card("Entries with most mismatches").getByRole("row", { name: /^Time / });
  const packages = await entry.getByRole("link").innerText();
  await entry.getByRole("link").click();
  await expect(card("Packages")).toContainText(`${packages} in all`);
  await card("Packages").getByRole("link").first().click();

  await card("Findings")
    .getByRole("link", { name: /of the user message/ })
    .first()
    .click();
  const line = page.locator("li:target");
  await expect(line).toBeInViewport();
  await expect(line.locator("> code")).toHaveText(/^\[R\d+\] Time: \w+ 03:/);
  const finding = line.locator(".finding", { hasText: "Decision fact match" });
  await expect(finding.getByRole("definition")).toHaveText([/^\w+ (?!03)\d\d:\d\d$/, /^\w+ 03:\d\d$/]);

  const saved = card("Saved results").getByRole("listitem");
  await expect(saved).toHaveText([/Failed.*by the inspector's job/]);
  await page.getByRole("button", { name: "Inspect again and save" }).click();
  await expect(saved).toHaveText([/Failed.*by admin/, /Failed.*by the inspector's job/]);

  await page.getByRole("link", { name: "Inspector", exact: true }).click();
  await page.getByRole("button", { name: "Inspect this period again" }).click();
  await expect(card("Entries with most mismatches")).toContainText("Time");
  await page.goto(`${demo.url}/inspector/packages?outcome=MATCHED`);
  await expect(card("Packages")).toContainText("in all");
});
