import { expect, type Page } from "@playwright/test";
import { signIn, test } from "../support/product.ts";

test.use({ javaScriptEnabled: false });

const FIRST = "a first password, passed on";
const OWN = "words that only I know";

async function open(page: Page, name: string) {
  await page.getByRole("link", { name: "Admin", exact: true }).first().click();
  await page.getByRole("navigation", { name: "Admin" }).getByRole("link", { name }).click();
  await expect(page.getByRole("heading", { name, level: 1 })).toBeVisible();
}

test("an auditor is added, changes their password, and is disabled", async ({ page, browser, demo }) => {
  await signIn(page, demo, "admin");
  await open(page, "Users");
  await page.getByLabel("User name").fill("감사 팀");
  await page.getByLabel("First password").fill(FIRST);
  await page.getByRole("button", { name: "Add the user" }).click();
  await expect(page.getByRole("alert")).toContainText("not a valid user name");
  await expect(page.getByLabel("User name")).toHaveValue("감사 팀");
  await expect(page.getByLabel("First password")).toBeEmpty();
  await page.getByLabel("User name").fill("감사팀");
  await page.getByLabel("First password").fill(FIRST);
  await page.getByRole("button", { name: "Add the user" }).click();
  await expect(page.getByRole("status")).toHaveText("Created.");

  const auditor = await (await browser.newContext({ javaScriptEnabled: false })).newPage();
  await auditor.goto(demo.url);
  await auditor.getByLabel("User name").fill("감사팀");
  await auditor.getByLabel("Password").fill(FIRST);
  await auditor.getByRole("button", { name: "Sign in" }).click();
  await auditor.getByRole("link", { name: "감사팀" }).click();
  await auditor.getByLabel("Current password").fill(FIRST);
  await auditor.getByLabel("New password").fill(OWN);
  await auditor.getByLabel("Repeat it").fill(OWN);
  await auditor.getByRole("button", { name: "Change the password" }).click();
  await expect(auditor.getByRole("status")).toContainText("Your password is changed");

  await page.getByText("Disable", { exact: true }).click();
  await page.getByRole("button", { name: "Yes, disable" }).click();
  await expect(page.getByRole("status")).toHaveText("Disabled.");
  await expect(page.getByRole("row", { name: "Password changed" })).toContainText("감사팀");
  await auditor.reload();
  await expect(auditor.getByRole("heading", { name: "Sign in" })).toBeVisible();
  await auditor.context().close();

  await page.getByText("Remove", { exact: true }).click();
  await page.getByRole("button", { name: "Yes, remove" }).click();
  await expect(page.getByRole("region", { name: "Accounts" })).not.toContainText("감사팀");
});

test("a token is shown once, used and revoked", async ({ page, request, demo }) => {
  await signIn(page, demo, "admin");
  await open(page, "Tokens");
  await page.getByLabel("Name", { exact: true }).fill("Help desk");
  await page.getByRole("textbox", { name: "Prompts" }).fill("triage");
  await page.getByRole("button", { name: "Make the token" }).click();
  const secret = await page.getByText(/^pgt_/).innerText();
  const call = async () => {
    const headers = { authorization: `Bearer ${secret}` };
    return (await request.get(`${demo.url}/v1/models`, { headers })).status();
  };
  const row = page.getByRole("row", { name: "Help desk" });
  await expect(row).toContainText("Never");
  expect(await call()).toBe(200);

  await open(page, "Tokens");
  expect(await page.content()).not.toContain(secret);
  await expect(row).not.toContainText("Never");
  await row.getByText("Revoke", { exact: true }).click();
  await row.getByRole("button", { name: "Yes, revoke" }).click();
  await expect(row).toContainText("Revoked");
  expect(await call()).toBe(401);
});

test("a provider is tested, and the webhooks and settings are there", async ({ page, demo }) => {
  await signIn(page, demo, "admin");
  await open(page, "Providers");
  const provider = page.getByRole("region", { name: "stand-in" });
  await provider.getByRole("button", { name: "Test the connection" }).click();
  await expect(provider.getByRole("status")).toContainText("Connected");
  await expect(provider.getByRole("listitem")).toHaveText("not-a-language-model");

  await open(page, "Webhooks");
  await open(page, "Settings");
  await expect(page.getByRole("row", { name: "evidence.retention.period" })).toContainText("90d");
});
