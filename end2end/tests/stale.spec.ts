import { type Browser, expect, type Page } from "@playwright/test";
import { type Product, signIn, test } from "../support/product.ts";

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const formOf = (page: Page, name: string) =>
  page.locator("form", { has: page.getByRole("button", { name, exact: true }) });
const cli = (demo: Product, script: string) => demo.run(`cd promptgate-demo; . ./demo.env; ${script}`);

async function fill(page: Page, button: string, fields: Record<string, string>) {
  for (const [label, value] of Object.entries(fields))
    await formOf(page, button).getByLabel(label).fill(value);
}

async function submit(page: Page, button: string, fields: Record<string, string>) {
  await fill(page, button, fields);
  await press(page, button);
}

/** Both admins of the demo, each in a browser of their own, on the same page. */
async function twoAdmins(page: Page, browser: Browser, demo: Product, path: string) {
  const other = await (await browser.newContext()).newPage();
  for (const [tab, user] of [
    [page, "admin"],
    [other, "reviewer"],
  ] as const) {
    await signIn(tab, demo, user);
    await tab.goto(demo.url + path);
  }
  return other;
}

/** Sends a form twice at once, as a double click on a slow line does, and then reloads the answer. */
async function pressTwice(page: Page, button: string, expected: () => Promise<void>) {
  await formOf(page, button).evaluate((form: HTMLFormElement, label) => {
    const submitter = [...form.querySelectorAll("button")].find((it) => it.textContent === label);
    const fields = [...new FormData(form, submitter)].map(([name, value]) => [name, String(value)]);
    void fetch(form.action, { method: "POST", body: new URLSearchParams(fields), keepalive: true }).catch(
      String,
    );
  }, button);
  await page.getByRole("button", { name: button, exact: true }).dblclick();
  await expected();
  await page.reload();
  await expected();
}

const V2 = "promptKey=triage&promptVersion=v2-better";
const CANARY = `promptgate eval triage v2-better
  promptgate release triage v2-better --to SHADOW -m Next
  promptgate release triage v2-better --to CANARY --percent 10 -m Passed`;

test("a stop from a second tab moves nothing, and says who made the first", async ({
  page,
  browser,
  demo,
}) => {
  cli(demo, `${CANARY}; promptgate release triage v2-better --to ACTIVE -m Quiet`);
  const other = await twoAdmins(page, browser, demo, `/releases/stop?${V2}`);
  await submit(other, "Stop it now", { Reason: "First" });
  await expect(other.getByRole("status")).toContainText("v1 DEPRECATED → ACTIVE");

  await submit(page, "Stop it now", { Reason: "Second" });

  await expect(page.getByRole("alert")).toContainText(/Nothing was done.*reviewer: /);
  expect(cli(demo, "promptgate approvals").match(/RBX-/g)).toHaveLength(1);
});

test("a resize from before a stop does not bring the canary back", async ({ page, demo }) => {
  cli(demo, CANARY);
  await signIn(page, demo, "admin");
  await page.goto(`${demo.url}/releases/detail?${V2}`);
  await fill(page, "Resize the canary", { "Share of traffic": "25", Reason: "It looked quiet" });
  cli(demo, "promptgate rollback triage --emergency -m Failing");
  // The page follows, and the form that was begun does not.
  await expect(page.getByRole("region", { name: "History of this version" })).toContainText("Emergency stop");
  await expect(formOf(page, "Resize the canary").getByLabel("Reason")).toBeFocused();
  await press(page, "Resize the canary");

  await expect(page.getByRole("alert")).toContainText("CANARY → DEPRECATED");
  expect(cli(demo, "promptgate status")).toMatch(/v2-better +DEPRECATED/);
});

test("the second of two admins learns of the first's move and policy", async ({ page, browser, demo }) => {
  const other = await twoAdmins(page, browser, demo, `/releases/detail?${V2}`);
  await fill(page, "Move to SHADOW", { Reason: "Next" });
  await submit(other, "Move to SHADOW", { Reason: "Next" });
  await expect(other.getByRole("status")).toBeVisible();
  await press(page, "Move to SHADOW");
  await expect(page.getByRole("alert")).toContainText(/reviewer: .*SHADOW/);

  for (const tab of [other, page]) await tab.goto(`${demo.url}/prompts/tests?promptKey=triage`);
  await submit(other, "Save the policy", { "Fewest cases": "25" });
  await expect(other.getByRole("status")).toBeVisible();
  await submit(page, "Save the policy", { "Injection probes": "5" });
  await expect(page.getByRole("alert")).toContainText(/reviewer: .*min-cases/);
  await expect(page.getByLabel("Injection probes")).toHaveValue("5");
});

test("a double click or a reload acts once, and shows what came of it", async ({ page, demo }) => {
  cli(demo, CANARY);
  const ticket = '"promptgate": {"variables": {"ticket": "A refund"}}';
  cli(
    demo,
    `curl -sf $PROMPTGATE_URL/v1/chat/completions -H "Authorization: Bearer $APP_TOKEN" \
      -d '{"model": "prompt/triage", "user": "u7", ${ticket}}'`,
  );
  await signIn(page, demo, "admin");
  const says = (text: string) => () => expect(page.getByRole("main")).toContainText(text);

  await page.goto(`${demo.url}/releases/stop?${V2}`);
  await fill(page, "Stop it now", { Reason: "Failing" });
  await pressTwice(page, "Stop it now", () => expect(page.getByRole("status")).toContainText("→ DEPRECATED"));
  expect(cli(demo, "promptgate approvals").match(/RBX-/g)).toHaveLength(1);

  await page.goto(`${demo.url}/evidence/custody`);
  await fill(page, "Erase", { User: "u7", Reason: "On request" });
  await formOf(page, "Erase").getByRole("checkbox").check();
  await pressTwice(page, "Erase", says("Packages erased: 1."));

  await fill(page, "Place the hold", { Tenant: "acme", Reason: "A dispute" });
  await pressTwice(page, "Place the hold", () => expect(page.getByText("Tenant acme")).toHaveCount(1));

  await page.goto(`${demo.url}/admin/tokens`);
  await fill(page, "Make the token", { Name: "Only one" });
  await pressTwice(page, "Make the token", () =>
    expect(page.getByRole("row", { name: "Only one" })).toHaveCount(1),
  );

  await page.goto(`${demo.url}/evidence/erasures`);
  await expect(page.getByRole("navigation", { name: "Sections" })).toBeVisible();
});

async function openDraft(page: Page, demo: Product) {
  await signIn(page, demo, "admin");
  await page.goto(`${demo.url}/prompts/detail?promptKey=triage`);
  await press(page, "Edit as a draft: v1");
}

test.describe("without JavaScript", () => {
  test.use({ javaScriptEnabled: false });

  test("a form that is sent after the session has ended comes back filled in", async ({ page, demo }) => {
    const sendSignedOut = async (button: string) => {
      await page.context().clearCookies();
      await press(page, button);
      await submit(page, "Sign in", {
        "User name": "admin",
        Password: demo.printed(/admin +password (\S+)/),
      });
      await expect(page.getByRole("alert").first()).toContainText("nothing was done");
    };
    cli(demo, CANARY);
    await openDraft(page, demo);
    await page.getByLabel("System text").fill("An hour's\nwork & more");
    await sendSignedOut("Save and preview");
    await expect(page.getByLabel("System text")).toHaveValue("An hour's\nwork & more");

    await page.goto(`${demo.url}/releases/stop?${V2}`);
    await fill(page, "Stop it now", { Reason: "Refunds go astray" });
    await sendSignedOut("Stop it now");
    await expect(formOf(page, "Emergency stop").getByLabel("Reason")).toHaveValue("Refunds go astray");
    await press(page, "Emergency stop");
    await expect(page.getByRole("status")).toContainText("CANARY → DEPRECATED");
  });
});

test("text that the server does not have is kept in the browser, and leaving warns", async ({
  page,
  demo,
}) => {
  await openDraft(page, demo);
  await expect(page.getByText("Saved as you type")).toBeVisible();
  const tab = await page.context().newPage();
  await tab.route("**/preview", (route) => route.abort());
  await tab.goto(page.url());
  await expect(tab.getByText("Saved as you type")).toBeVisible();
  await tab.getByLabel("System text").click();
  await tab.getByLabel("System text").fill("Typed on a train");
  await expect(tab.getByText("Not saved yet")).toBeVisible();

  const warning = tab.waitForEvent("dialog");
  await tab.close({ runBeforeUnload: true });
  expect((await warning).type()).toBe("beforeunload");
  await (await warning).accept();

  await page.reload();
  await expect(page.getByLabel("System text")).toHaveValue("Typed on a train");
  await expect(page.getByRole("region", { name: "Preview" })).toContainText("Typed on a train");
});

test("Enter freezes nothing, and discarding a draft asks first", async ({ page, demo }) => {
  await openDraft(page, demo);
  await page.getByLabel("System text").fill("Half a thought");
  await page.getByLabel("What changed").fill("Not yet");
  await page.getByLabel("Version name").fill("v9");
  await Promise.all([page.waitForEvent("load"), page.getByLabel("Version name").press("Enter")]);
  await expect(page.getByLabel("Version name")).toHaveValue("v9");
  expect(cli(demo, "promptgate status")).not.toContain("v9");

  await page.getByText("Discard the draft").click();
  await expect(page.getByLabel("System text")).toHaveValue("Half a thought");
  await press(page, "Yes, discard it");
  await expect(page).toHaveURL(/\/prompts$/);
});
