/** Makes the README's screenshots from a fresh demo: `npm run screenshots`. */
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { expect } from "@playwright/test";
import { ROOT, signIn, test } from "./support/product.ts";

const TICKETS = ["I was charged twice", "The app crashes", "Reset my password", "Where is my receipt?"];
const MINUTES = 6;

test.use({ viewport: { width: 1440, height: 1130 } });

test("the README's screenshots", async ({ page, product: demo }) => {
  test.setTimeout((MINUTES + 3) * 60_000);
  await demo.start("demo", "Ctrl-C");
  const run = (script: string) => demo.run(`cd promptgate-demo; . ./demo.env; ${script}`);
  const headers = { authorization: `Bearer ${run("echo $APP_TOKEN")}` };
  // A chart has a point for each minute, so the traffic takes some.
  const traffic = async (minutes: number) => {
    for (let sent = 0, end = Date.now() + minutes * 60_000; Date.now() < end; sent++) {
      const promptgate = { variables: { ticket: TICKETS[sent % 4] }, event: { userId: `u${sent}` } };
      const body = JSON.stringify({ model: "prompt/triage", promptgate });
      await (await fetch(`${demo.url}/v1/chat/completions`, { method: "POST", headers, body })).text();
      await pause(250);
    }
  };
  await traffic(MINUTES / 2);
  run('promptgate ship triage --version v2 --percent 25 -m "Add examples for receipts, coupons and uploads"');
  await traffic(MINUTES / 2);

  const shoot = (name: string) => page.screenshot({ path: join(ROOT, `docs/images/${name}.png`) });
  await signIn(page, demo, "admin");
  for (const [name, path] of [
    ["home", "/home"],
    ["prompt", "/prompts/detail?promptKey=triage"],
  ]) {
    await page.goto(demo.url + path);
    await expect(page.locator("canvas").first()).toBeVisible();
    await shoot(name);
  }
  await page.getByRole("button", { name: "Edit as a draft: v1" }).click();
  await page.getByRole("textbox", { name: "ticket", exact: true }).fill("Where is my receipt?");
  await expect(page.getByRole("region", { name: "Preview" })).toContainText("Where is my receipt?");
  await page.evaluate(() => scrollTo(0, 0));
  await shoot("editor");
});
