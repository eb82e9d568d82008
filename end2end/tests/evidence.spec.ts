import { readFileSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import { type Product, signIn, test } from "../support/product.ts";

/** Only v2-better has an example about receipts. */
const RECEIPT = "Can I get a receipt?";
const MARKUP = '</pre><script>document.title = "ran"</script><img src=x onerror=alert(1)> &amp; <b>bold</b>';

/** Sends a ticket through the gateway, and returns its package's id. */
async function ask(demo: Product, ticket: string, event: Record<string, string>) {
  const token = demo.run(". promptgate-demo/demo.env; echo $APP_TOKEN");
  const answer = await fetch(`${demo.url}/v1/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}` },
    body: JSON.stringify({ model: "prompt/triage", promptgate: { variables: { ticket }, event } }),
  });
  expect(answer.status, await answer.text()).toBe(200);
  return answer.headers.get("x-promptgate-package-id") ?? "no package";
}

const card = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const rows = (page: Page, name: string) => card(page, name).locator("tbody tr");

async function download(page: Page, link: string) {
  const started = page.waitForEvent("download");
  await page.getByRole("link", { name: link }).click();
  return (await started).path();
}

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with JavaScript" : "without JavaScript", () => {
    test.use({ javaScriptEnabled });

    test("a shadow's disagreement leads to both packages", async ({ page, demo }) => {
      demo.run(". promptgate-demo/demo.env; promptgate release triage v2-better --to SHADOW -m Next");
      await signIn(page, demo, "admin");
      await page.getByRole("link", { name: "v2-better", exact: true }).click();
      const shadow = card(page, "Shadow runs");
      await expect(shadow).toContainText("No request is copied");
      await shadow.getByLabel("Sample (%)").fill("100");
      await shadow.getByLabel("Daily cap").fill("2");
      await shadow.getByRole("button", { name: "Save the limits" }).click();
      await expect(page.getByRole("status")).toContainText("v2-better shadows 100%, up to 2 calls a day");

      const counts = (expected: string) =>
        expect(async () => {
          await page.reload();
          expect((await shadow.locator("dd").allInnerTexts()).join(" ")).toBe(expected);
        }).toPass();
      const live = await ask(demo, RECEIPT, { userId: "u1" });
      await ask(demo, "Please refund my last payment.", { userId: "u2" });
      await counts("2 2 0 0 0");
      await ask(demo, "One too many", { userId: "u3" });
      await counts("3 2 0 1 0");

      await page.getByRole("link", { name: "Compare with live" }).click();
      await expect(card(page, "What changed").getByRole("article")).toContainText("You sort support tickets");
      await expect(card(page, "What changed").locator("article ins").first()).toBeVisible();
      const pairs = rows(page, "Pairs");
      await expect(pairs).toContainText(["Differs", "Agrees"]);

      await pairs.first().getByRole("link", { name: "v2-better:" }).click();
      await expect(page.getByRole("heading", { level: 1 })).toHaveText("triage v2-better");
      await expect(card(page, "Prompt as sent").getByRole("article").last()).toContainText(RECEIPT);
      await expect(card(page, "Answer").getByRole("article")).toContainText("billing");
      await expect(card(page, "Proof")).toContainText("Verified");
      await page.getByRole("link", { name: "Open the live decision" }).click();
      await expect(page).toHaveURL(new RegExp(`${live}$`));

      await page.getByRole("link", { name: "Compare the versions" }).click();
      await pairs.first().getByRole("link", { name: "v1:" }).click();
      await expect(page).toHaveURL(new RegExp(`${live}$`));
      await expect(card(page, "Prompt as sent").getByRole("article").last()).toContainText(RECEIPT);
      await expect(card(page, "Answer").getByRole("article")).toContainText("unknown");
      await expect(card(page, "Read by")).toContainText("admin");
    });
  });
}

test("a search finds a prompt full of HTML, which is text, and its export verifies", async ({
  page,
  demo,
}) => {
  await signIn(page, demo, "admin");
  await page.getByRole("link", { name: "Evidence" }).click();
  await ask(demo, "Please refund my last payment.", { userId: "u1", tenantId: "acme" });
  await ask(demo, MARKUP, { userId: "<b>u2</b>", tenantId: "acme" });

  const search = () => page.getByRole("button", { name: "Search" }).click();
  await page.getByLabel("Tenant").fill("acme");
  await page.getByLabel("From (UTC)").fill("2020-01-01T00:00");
  await search();
  await expect(rows(page, "Packages")).toHaveCount(2);
  await page.getByLabel("Stage").selectOption("SHADOW");
  await search();
  await expect(page.getByText("No package matches")).toBeVisible();
  await page.getByLabel("Stage").selectOption("DECISION");
  await page.getByLabel("User").fill("<b>u2</b>");
  await search();
  await expect(rows(page, "Packages")).toHaveText([/<b>u2<\/b>/]);

  await rows(page, "Packages").getByRole("link").click();
  const prompt = card(page, "Prompt as sent");
  await expect(prompt.getByRole("article").last().getByRole("paragraph")).toHaveText(MARKUP);
  await expect(page.locator("main").locator("script, img, b")).toHaveCount(0);
  await prompt.getByText("Exact bytes").click();
  const sent = JSON.parse(readFileSync(await download(page, "Download the request"), "utf8"));
  expect(sent.messages.at(-1).content).toBe(MARKUP);

  const exported = await download(page, "Export this request");
  demo.run(`cd promptgate-demo; . ./demo.env
    promptgate evidence public-key > log.pub
    promptgate evidence verify ${exported} --key log.pub`);
});
