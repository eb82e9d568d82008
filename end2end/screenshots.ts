/** Makes the README's screenshots from a fresh demo: `npm run screenshots`. */
import { join } from "node:path";
import { expect } from "@playwright/test";
import { ROOT, signIn, test } from "./support/product.ts";

test.use({ viewport: { width: 1280, height: 800 } });

test("the README's screenshots", async ({ page, demo }) => {
  const shoot = (name: string) => page.screenshot({ path: join(ROOT, `docs/images/${name}.png`) });
  demo.run(`. promptgate-demo/demo.env; promptgate eval triage v2-worse || true
    promptgate eval triage v2-better; promptgate release triage v2-better --to SHADOW -m "It passed"`);
  await signIn(page, demo, "admin");
  await shoot("board");

  await page.goto(`${demo.url}/prompts/detail?promptKey=triage`);
  await page.getByRole("button", { name: "Edit as a draft: v2-worse" }).click();
  await page.getByLabel("Sample variables").fill("ticket: I was charged twice");
  await page.getByRole("button", { name: "Save and preview" }).click();
  await expect(page.getByRole("region", { name: "Preview" })).toContainText("I was charged twice");
  await shoot("editor");
});
