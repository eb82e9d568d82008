import { readFileSync } from "node:fs";
import AxeBuilder from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import { type Product, ROOT } from "../support/product.ts";
import { PASSWORD, type Site, test } from "../support/site.ts";

function messages(language: string) {
  const source = ["app", "domain"].map((name) =>
    readFileSync(`${ROOT}/${name}/locales/${language}.ftl`, "utf8"),
  );
  return [...source.join("").matchAll(/^([a-z][\w-]*) = (.*)$/gm)].map(([, id, text]) => ({ id, text }));
}

/** The console as a speaker of a language uses it. Everything is named by its English. */
class Console {
  private readonly english = messages("en");
  private readonly own: ReturnType<typeof messages>;

  constructor(
    readonly page: Page,
    language: string,
  ) {
    this.own = messages(language);
  }

  say(english: string, values: Record<string, string> = {}) {
    const id = this.english.find(({ text }) => text === english)?.id;
    const text = this.own.find((message) => message.id === id)?.text ?? `no message ${english}`;
    return text.replace(/\{ \$(\w+) \}/g, (_, name) => values[name]).replaceAll("`", "");
  }

  field = (label: string) => this.page.getByLabel(this.say(label), { exact: true });
  press = (name: string) => this.page.getByRole("button", { name: this.say(name), exact: true }).click();
  follow = (name: string) => this.page.getByRole("link", { name: this.say(name), exact: true }).click();
  card = (name: string, values = {}) =>
    this.page.getByRole("region", { name: this.say(name, values), exact: true });

  async signIn(node: Product) {
    await this.page.goto(node.url);
    await this.field("User name").fill("admin");
    await this.field("Password").fill(PASSWORD);
    await this.press("Sign in");
    await expect(this.page.getByRole("heading", { name: this.say("Home"), exact: true })).toBeVisible();
  }

  async ship(node: Product, field: string, text: string, reason: string) {
    await this.page.goto(`${node.url}/prompts/detail?promptKey=triage`);
    await this.page.getByText(this.say("Edit as a draft"), { exact: true }).click();
    await this.page.getByRole("textbox", { name: this.say(field), exact: true }).fill(text);
    await this.field("What changed").fill(reason);
    await this.press("Ship");
  }

  async expectAccessible() {
    const { violations } = await new AxeBuilder({ page: this.page }).setLegacyMode().analyze();
    expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);
  }
}

/** Keeps calling until the returned function is called. */
function keepAsking(site: Site, node: Product) {
  const timer = setInterval(() => void site.chat(node).then((answer) => answer.text(), String), 200);
  return () => clearInterval(timer);
}

for (const language of ["en", "ko"]) {
  test.describe(`in ${language}`, () => {
    test.use({ locale: language });

    test("on two nodes over Postgres, edits are shipped, promoted and stopped, and an outage shows", async ({
      page,
      site,
      postgres: _,
    }) => {
      test.slow();
      await site.open(2);
      const [one, two] = site.nodes;
      const user = new Console(page, language);
      await user.signIn(one);

      await user.ship(one, "User text", "Ticket {{ ticket[-2:] }}", "Shorter");
      const worse = user.card("On its way: { $version }", { version: "v2" });
      await expect(worse).toContainText(user.say("Cases that it lost: { $count }", { count: "20" }));
      await expect(worse).toContainText(user.say("An evaluation meets the policy"));
      await expect(worse).toContainText("min-pass-rate");
      expect(/falls short/.test(await worse.innerText())).toBe(language === "en");

      // The session is in the database, so the other node knows it.
      await user.ship(two, "System text", "You know refunds.", "Refunds");
      const better = user.card("On its way: { $version }", { version: "v3" });
      await expect(better).toContainText("CANARY");
      await expect(user.card("Live")).toContainText("You are v1.");
      await better.getByLabel(user.say("Reason")).fill("It is quiet");
      await user.press("Make it ACTIVE");
      await user.follow("Overview");
      await expect(user.card("Live")).toContainText("You know refunds.");

      const stopAsking = keepAsking(site, one);
      const requests = page.getByRole("figure", { name: user.say("Requests"), exact: true });
      await expect(requests.locator("canvas")).toBeVisible();
      await user.expectAccessible();
      await requests.getByText(user.say("As a table")).click();
      await requests.getByRole("link").last().click();
      await expect(user.card("Packages")).toContainText("triage v3");

      await user.follow("Home");
      await expect(page.getByText(user.say("Nothing needs you"))).toBeVisible();
      site.model.stop();
      await expect(user.card("Failing calls")).toContainText(user.say("Down"));
      stopAsking();

      await page.setViewportSize({ width: 390, height: 700 });
      await user.card("Failing calls").getByRole("link").click();
      await expect(page.getByRole("link", { name: user.say("Emergency stop") })).toBeInViewport();
      await user.follow("Emergency stop");
      await user.field("Reason").fill("It fails");
      await user.press("Stop it now");
      await expect(page.getByRole("status")).toContainText("v1 DEPRECATED → ACTIVE");
    });

    test("cases and the policy are edited, and the playground runs, stops and remembers", async ({
      page,
      site,
    }) => {
      await site.open();
      await site.push("triage", "v2", "=== SYSTEM ===\nYou know refunds.\n=== USER ===\n{{ ticket }}");
      const user = new Console(page, language);
      await user.signIn(site.first);
      await page.goto(`${site.first.url}/prompts/tests?promptKey=triage`);
      await expect(page.locator('datalist option[value="mock/m"]')).toBeAttached();
      await user.field("Lowest pass rate").fill("0.9");
      await user.field("Monitor").fill("short");
      await page.getByRole("textbox", { name: user.say("Pattern to match") }).fill("^\\w+$");
      await user.press("Save the policy");
      await expect(page.getByRole("status")).toBeVisible();
      const { policy } = await site.json(site.first, "/api/v1/suites/triage");
      expect(policy).toMatchObject({ "min-pass-rate": 0.9, monitors: { short: { regex: "^\\w+$" } } });

      await user.follow("Add a case");
      await page.getByRole("textbox", { name: "ticket" }).fill("A refund");
      await page.getByRole("textbox", { name: user.say("Expected answer") }).fill("billing");
      await user.press("Save the case");
      await expect(user.card("Cases ({ $total })", { total: "21" })).toContainText("A refund");
      await user.expectAccessible();

      const playground = `${site.first.url}/playground?promptKey=triage&promptVersion=v2`;
      await page.goto(playground);
      const tickets = page.getByRole("textbox", { name: "ticket" });
      await tickets.fill("A refund");
      await user.press("Add an input");
      await tickets.nth(1).fill("An invoice");
      await page.goto(playground);
      await expect(tickets.nth(1)).toHaveValue("An invoice");
      await page.waitForLoadState("networkidle");
      await user.press("Run");
      await expect(page.locator(".said")).toHaveText(["billing", "other", "billing", "billing"]);

      site.model.pause = new Promise(() => {});
      await expect(page.getByRole("button", { name: user.say("Stop"), exact: true })).toBeHidden();
      await user.press("Run");
      await expect(page.locator(".said")).toHaveText(["bil", "oth", "bil", "bil"]);
      await user.press("Stop");
      await expect(page.getByText(user.say("Stopped"), { exact: true })).toHaveCount(4);
    });
  });
}

test("a person's choice of language goes before their browser's", async ({ page, site }) => {
  await site.open();
  await new Console(page, "en").signIn(site.first);
  await page.goto(`${site.first.url}/prompts/detail?promptKey=triage`);
  await page.getByRole("button", { name: "한국어" }).click();
  await expect(new Console(page, "ko").card("Live")).toContainText("You are v1.");
});

test("an edit that starts on a scope's page is shipped to that scope alone", async ({ page, site }) => {
  await site.open();
  const user = new Console(page, "en");
  await user.signIn(site.first);
  await page.goto(`${site.first.url}/prompts/detail?promptKey=triage&registryScope=acme`);
  await page.getByText("Edit as a draft", { exact: true }).click();
  await page.getByRole("textbox", { name: "System text", exact: true }).fill("You know refunds.");
  await user.press("Save and preview");
  await user.field("What changed").fill("Refunds");
  await user.press("Ship");
  const candidate = user.card("On its way: { $version }", { version: "v2" });
  await expect(candidate).toContainText("CANARY");

  // A new case voids the evaluation, and the card offers a new one.
  const here = page.url();
  await page.goto(`${site.first.url}/prompts/case?promptKey=triage`);
  await page.getByRole("textbox", { name: "Expected answer" }).fill("billing");
  await user.press("Save the case");
  await expect(page.getByRole("alert")).toContainText("needs a value for ticket");
  await page.getByRole("textbox", { name: "ticket" }).fill("A refund");
  await user.press("Save the case");
  await page.goto(here);
  await user.press("Run the suite");
  await expect(user.card("Result")).toContainText("is measured and holds");

  await page.goto(`${site.first.url}/prompts/detail?promptKey=triage`);
  await expect(candidate).toContainText("AVAILABLE");
});

test("the vendored libraries are their packages' own files", () => {
  for (const [file, name] of [
    ["uPlot.iife.min.js", "uplot"],
    ["uPlot.min.css", "uplot"],
    ["idiomorph.min.js", "idiomorph"],
  ]) {
    const [ours, theirs] = ["public/vendor", `end2end/node_modules/${name}/dist`].map((folder) =>
      readFileSync(`${ROOT}/${folder}/${file}`),
    );
    expect(ours.equals(theirs), file).toBe(true);
  }
});
