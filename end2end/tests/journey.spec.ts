import { test as base, expect, type Page } from "@playwright/test";
import { Model } from "../support/model.ts";
import { freePort, startNginx } from "../support/nginx.ts";
import { type Product, test } from "../support/product.ts";

const PASSWORD = "a few words that do well";
const model = new Model();
base.beforeAll(() => model.start());
base.afterAll(() => model.stop());

const card = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const section = (page: Page, name: string) =>
  page.getByRole("navigation", { name: "Sections" }).getByRole("link", { name }).click();

async function submit(page: Page, button: string, fields: Record<string, string>) {
  const form = page.locator("form", { has: page.getByRole("button", { name: button, exact: true }) });
  for (const [label, value] of Object.entries(fields)) await form.getByLabel(label).fill(value);
  await form.getByRole("button", { name: button, exact: true }).click();
}

/** Starts a server with an empty database, and makes its first admin. */
async function setUp(page: Page, product: Product, proxied: boolean) {
  const [outer, inner] = [await freePort(), await freePort()];
  const proxy = proxied ? `base-path: /tools/prompts\npublic-url: http://127.0.0.1:${outer}` : "";
  product.write(
    "promptgate.yaml",
    `providers: { local: { kind: openai, base-url: "${model.url}" } }\n${proxy}`,
  );
  await product.start("serve", "/setup?code=", inner);
  const stop = proxied ? await startNginx(product, outer, "/tools/prompts", inner) : () => true;
  await page.goto(product.printed(/(\S+\/setup\S+)/));
  await submit(page, "Create the account", { "User name": "first", Password: PASSWORD });
  await expect(page.getByText("No prompts yet")).toBeVisible();
  return stop;
}

async function startWriting(page: Page) {
  await section(page, "Prompts");
  await submit(page, "Start writing", { "Key of a new prompt": "support/분류" });
  await page.getByLabel("System text").fill("Sort the ticket. An invoice is billing.");
  await page.getByLabel("User text").fill("{{ ticket }}");
  await page.getByLabel("Model", { exact: true }).fill("local/scripted");
}

const SUITE = [
  "ticket,expected",
  ...Array.from({ length: 24 }, (_, n) => {
    const [about, expected] = [
      ["refund", "billing"],
      ["invoice", "billing"],
      ["crash", "other"],
    ][n % 3];
    return `About ${about} ${n},${expected}`;
  }),
].join("\r\n");

for (const [name, javaScriptEnabled, proxied] of [
  ["at the root", true, false],
  ["under a base path behind nginx", true, true],
  ["without JavaScript", false, false],
] as const) {
  test.describe(name, () => {
    test.use({ javaScriptEnabled });

    test("a prompt is written, released, changed and stopped in the browser", async ({ page, product }) => {
      const stopProxy = await setUp(page, product, proxied);
      await startWriting(page);
      await press(page, "Try it");
      await page.getByLabel("ticket", { exact: true }).fill("An invoice");
      await press(page, "Run");
      await expect(card(page, "Draft")).toContainText("billing");
      await page.getByRole("link", { name: "Back to the draft" }).click();
      await submit(page, "Save the version", { "What changed": "The first wording" });
      await submit(page, "Make it ACTIVE", { Reason: "Nothing is live yet" });
      await expect(page.getByRole("status")).toContainText("v1 AVAILABLE → ACTIVE");

      await page.getByRole("link", { name: "Tests", exact: true }).click();
      const file = { name: "cases.csv", mimeType: "text/csv", buffer: Buffer.from(SUITE) };
      await page.getByLabel("Suite file").setInputFiles(file);
      await press(page, "Upload");
      await expect(page.getByRole("status")).toContainText("24 cases");

      await page.getByRole("link", { name: "Overview" }).click();
      await press(page, "Edit as a draft: v1");
      await page.getByLabel("System text").fill("Sort the ticket. An invoice or a refund is billing.");
      await press(page, "Try it");
      await page.getByLabel("A case of the suite").selectOption("1");
      await press(page, "Load its input");
      await press(page, "Run");
      await expect(card(page, "Draft").last()).toContainText("billing");
      await expect(card(page, "Live v1").last()).toContainText("other");
      await page.getByRole("textbox", { name: "ticket" }).first().fill("One more refund");
      await submit(page, "Save the input as a case", { "Expected answer": "billing" });
      await expect(page.getByRole("status")).toContainText("case 25");
      await page.getByRole("link", { name: "Back to the draft" }).click();
      await submit(page, "Save the version", { "What changed": "Know refunds" });

      await press(page, "Run the suite");
      await expect(card(page, "Result")).toContainText("is measured and holds");
      await section(page, "Releases");
      await page.getByRole("link", { name: "v2", exact: true }).click();
      await submit(page, "Move to SHADOW", { Reason: "It passed" });
      await submit(page, "Start the canary", { "Share of traffic": "10", Reason: "A first tenth" });
      await expect(page.getByRole("status")).toContainText("SHADOW → CANARY 10%");

      await section(page, "Releases");
      await page.getByRole("link", { name: "Emergency stop" }).click();
      await expect(card(page, "What will change")).toContainText("goes back to v1");
      await submit(page, "Stop it now", { Reason: "Refunds go astray" });
      await expect(page.getByRole("status")).toContainText("CANARY → DEPRECATED");
      await section(page, "Home");
      await expect(card(page, "Waiting for approval")).toContainText("Refunds go astray");

      // An account that the first admin has just made would not count as a second person.
      product.run(`echo '${PASSWORD}' | promptgate user add second --role admin --password-stdin`);
      await press(page, "Sign out");
      await submit(page, "Sign in", { "User name": "second", Password: PASSWORD });
      await card(page, "Waiting for approval").getByRole("link").click();
      await press(page, "Approve");
      await section(page, "Home");
      await expect(page.getByText("Nothing needs you")).toBeVisible();

      const pulled =
        product.run(`export PROMPTGATE_TOKEN=$(promptgate token create --user second --scope admin)
        promptgate pull; promptgate freeze support/분류 v2 -m "Know refunds"`);
      expect(pulled).toContain("v2 was frozen already");
      stopProxy();
    });
  });
}

test("the editor checks and saves as one types, and two editors lose nothing", async ({ page, product }) => {
  await setUp(page, product, false);
  await startWriting(page);
  await expect(page.getByText("Saved as you type")).toBeVisible();
  await page.getByLabel("User text").fill("Hello\n{{ ticket | shout }}");
  await expect(page.getByRole("alert")).toContainText("User text, line 2: there is no filter shout");
  await page.getByLabel("User text").fill("\n</textarea><b>{{ ticket }}");
  await expect(card(page, "Preview")).toContainText("</textarea><b>‹ticket›");
  await page.reload();
  await expect(page.getByLabel("User text")).toHaveValue("\n</textarea><b>{{ ticket }}");

  const other = await page.context().newPage();
  await other.goto(page.url());
  await other.getByLabel("System text").fill("Theirs");
  await press(other, "Save and preview");
  await expect(card(other, "Preview")).toContainText("Theirs");
  await page.getByLabel("System text").fill("Mine");
  await press(page, "Save and preview");
  await expect(page.getByRole("alert")).toContainText("has changed this draft");
  await press(page, "Keep my text as a new draft");
  await expect(card(page, "Preview")).toContainText("Mine");
  await other.reload();
  await expect(other.getByLabel("System text")).toHaveValue("Theirs");
});

test("the playground shows an answer while it is still coming", async ({ page, product }) => {
  const stopProxy = await setUp(page, product, true);
  await startWriting(page);
  await press(page, "Try it");
  await page.waitForLoadState("networkidle");
  let finish = () => {};
  model.pause = new Promise((resolve) => {
    finish = resolve;
  });
  await page.getByLabel("ticket", { exact: true }).fill("An invoice");
  await press(page, "Run");
  await expect(page.locator(".said")).toHaveText("bil");
  finish();
  await expect(page.locator(".said")).toHaveText("billing");
  stopProxy();
});
