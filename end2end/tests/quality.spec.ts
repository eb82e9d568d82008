import { expect, type Page } from "@playwright/test";
import { signIn, test } from "../support/product.ts";

const card = (page: Page, name: string) => page.getByRole("region", { name, exact: true });

async function press(page: Page, key: string) {
  await expect(page.locator("body[data-shortcuts]")).toBeAttached();
  await Promise.all([page.waitForEvent("load"), page.keyboard.press(key)]);
}

test("a chart leads from the stopped version's scores to its worst answer", async ({ page, demo }) => {
  await signIn(page, demo, "reviewer");
  await page.goto(`${demo.url}/prompts/detail?promptKey=help`);
  await page.getByRole("link", { name: "Quality" }).click();
  await expect(page.getByRole("main")).toContainText("The guard stopped v2");
  await expect(card(page, "v2 beside v1, on the same inputs")).toContainText("Worse");
  await expect(page.getByLabel("Mean of grounded by version").first()).toBeVisible();

  await card(page, "grounded").getByRole("row", { name: /^v2/ }).getByText("Worst answers").click();
  const worst = page.getByRole("row").nth(1);
  await expect(worst).toContainText(/^0\.00.*Model-labelled/);
  await worst.getByRole("link", { name: "Open" }).click();
  await expect(card(page, "Scores")).toContainText("grounded: 0.00");
});

test("pairs are reviewed blind by keyboard, and one becomes a case", async ({ page, demo }) => {
  await signIn(page, demo, "admin");
  await page.goto(`${demo.url}/quality?promptKey=help`);
  await page.getByRole("link", { name: "Review pairs" }).click();

  for (const isRight of [true, true, false]) {
    await expect(page.getByRole("main")).not.toContainText(/v1|v2/);
    // Only the live version knows the special terms that these questions are about.
    const isALive = /vouchers|abroad|yearly/.test(await card(page, "Answer A").innerText());
    await press(page, isALive === isRight ? "a" : "b");
  }
  await press(page, "c");
  await expect(page.getByRole("main")).toContainText("The suite now has 26 cases");
  const skipped = await card(page, "Input").innerText();
  await press(page, "s");
  await expect(card(page, "Input")).not.toHaveText(skipped, { useInnerText: true });

  await page.getByRole("link", { name: "Scores and agreement" }).click();
  await expect(card(page, "Monitors")).toContainText(
    "Agrees on 2 of 3 reviewed pairs, and prefers the other answer on 1",
  );
});
