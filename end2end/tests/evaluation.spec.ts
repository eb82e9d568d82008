import { expect } from "@playwright/test";
import { signIn, test } from "../support/product.ts";

const IN_DEMO = "cd promptgate-demo; . ./demo.env;";

test("a run's report shows the cases that flipped, side by side", async ({ page, demo }) => {
  expect(demo.bash(`${IN_DEMO} promptgate eval triage v2-worse`).status).toBe(1);
  await signIn(page, demo, "admin");
  await page.getByRole("link", { name: "Evaluations" }).click();
  await page.getByRole("link", { name: "triage v2-worse" }).first().click();

  const result = page.getByRole("region", { name: "Result" });
  await expect(result).toContainText("significantly worse");
  await expect(result).toContainText("The token came back in 0 of 20; live: 0 of 20");
  await page.getByRole("link", { name: "Flipped" }).click();
  await expect(page.getByRole("row", { name: "Lost" }).first()).toContainText(/Fail.*Pass/);
  const download = page.waitForEvent("download");
  await result.getByRole("link", { name: "JUnit" }).click();
  expect((await download).suggestedFilename()).toBe("evaluation.xml");
});

test("a wrong answer is replayed on a candidate, made a case, and pulled", async ({ page, demo }) => {
  const promptgate = { variables: { ticket: "Where is the receipt for <b>May</b>?" } };
  await fetch(`${demo.url}/v1/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${demo.run(`${IN_DEMO} echo $APP_TOKEN`)}` },
    body: JSON.stringify({ model: "prompt/triage", promptgate }),
  });
  await signIn(page, demo, "admin");
  await page.goto(`${demo.url}/releases/compare?promptKey=triage&base=v1&candidate=v2-better`);
  await page.getByLabel("At most").fill("1");
  await page.getByRole("button", { name: "Replay this period" }).click();
  await expect(page.getByRole("region", { name: "Requests" })).toContainText(/Answered\s*1/);
  await expect(page.getByRole("region", { name: "Progress" })).toHaveCount(0);
  await page.getByRole("link", { name: "Open the comparison" }).click();

  const pair = page.getByRole("row", { name: "Differs" });
  await expect(pair).toContainText("billing");
  await pair.getByRole("link", { name: "v1:" }).click();
  await page.getByLabel("Expected decision").fill("billing");
  await page.getByRole("button", { name: "Add to the suite" }).click();
  await expect(page.getByRole("status")).toContainText("Added as case 31");

  expect(demo.bash(`${IN_DEMO} promptgate push`).output).toContain("promptgate pull");
  const pulled = demo.run(
    `${IN_DEMO} promptgate pull; promptgate push; tail -n1 prompts/suites/triage.jsonl`,
  );
  expect(pulled).toContain('<b>May</b>?"},"expect":{"equals":"billing"}');
});
