import AxeBuilder from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import { signIn, test } from "../support/product.ts";

/** One address for each kind of page: ids and the values in a query do not count. */
function kindOf(url: string) {
  return new URL(url).pathname.replace(/\/([A-Z]{3}-[^/]+|[0-9a-f]{12})/, "/ID");
}

async function examine(page: Page, kind: string) {
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    // No page has a frame, so axe needs no second tab. Only the rules of colour depend on the theme.
    const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] });
    if (colorScheme === "dark") axe.withRules(["color-contrast", "link-in-text-block"]);
    const { violations } = await axe.analyze();
    const grave = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const found = grave.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 200)}`));
    expect.soft(found, `${kind}, ${colorScheme}`).toEqual([]);
  }
  await page.setViewportSize({ width: 390, height: 800 });
  expect
    .soft(await page.evaluate(() => document.documentElement.scrollWidth), `${kind} on a phone`)
    .toBe(390);
  await page.setViewportSize({ width: 1280, height: 800 });
}

test("every page is accessible in both themes, and fits a phone", async ({ page, demo }) => {
  test.setTimeout(600_000);
  demo.run(`. promptgate-demo/demo.env; promptgate eval triage v2-better
    promptgate release triage v2-better --to SHADOW -m Next
    promptgate release triage v2-better --to CANARY --guard -m Guarded
    promptgate rollback triage --emergency -m Stop`);
  await page.goto(`${demo.url}/login`);
  await examine(page, "/login");
  await signIn(page, demo, "admin");
  await page.goto(`${demo.url}/prompts/detail?promptKey=triage`);
  await page.getByRole("button", { name: "Edit as a draft: v1" }).click();
  await expect(page.getByRole("heading", { name: "Draft of triage" })).toBeVisible();

  const scored = ["/quality", "/quality/review"].map((path) => `${demo.url}${path}?promptKey=help`);
  const pages = new Map([page.url(), ...scored].map((url) => [kindOf(url), url]));
  for (const [kind, url] of pages) {
    expect((await page.goto(url))?.status(), url).toBe(200);
    await examine(page, kind);
    const links = await page
      .locator("a[href]")
      .evaluateAll((all) => all.map((a) => new URL(a.getAttribute("href") ?? "", location.href).href));
    const isPage = (link: string) =>
      !/\/api\/|#|\.jsonl|\/ID\/(request|answer)$/.test(kindOf(link) + new URL(link).hash);
    for (const link of links.filter(isPage)) if (!pages.has(kindOf(link))) pages.set(kindOf(link), link);
  }
  const deep = [
    "/playground",
    "/prompts/case",
    "/releases/stop",
    "/inspector/packages/ID",
    "/evaluations/ID",
    "/quality/answers",
  ];
  expect([...pages.keys()]).toEqual(expect.arrayContaining(deep));
});

test.describe("in Seoul", () => {
  test.use({ timezoneId: "Asia/Seoul" });

  test("the board keeps itself fresh, with local times", async ({ page, demo }) => {
    await signIn(page, demo, "admin");
    const row = page.getByRole("row", { name: /^v2-better/ });
    await expect(row).toContainText("AVAILABLE");
    await page.waitForLoadState("networkidle");
    demo.run(". promptgate-demo/demo.env; promptgate release triage v2-better --to SHADOW -m Next");
    await expect(row).toContainText("Gets no copies");

    const time = row.locator("time");
    const at = new Date((await time.getAttribute("datetime")) ?? "");
    const spelt = (timeZone: string) => at.toLocaleString("sv", { timeZone });
    await expect(time).toHaveText(`${spelt("Asia/Seoul")} UTC+9`);
    await expect(time).toHaveAttribute("title", `${spelt("UTC")} UTC`);

    await page.context().clearCookies();
    await expect(page.getByRole("alert")).toContainText("stopped updating");
  });
});

test("a prompt's curl snippet works as it is shown", async ({ page, demo }) => {
  await signIn(page, demo, "admin");
  await page.goto(`${demo.url}/prompts/detail?promptKey=triage`);
  const snippet = await page.locator(".code-sample").first().innerText();
  expect(demo.run(`. promptgate-demo/demo.env\n${snippet}`)).toMatch(/"content":"\w+"/);
});
