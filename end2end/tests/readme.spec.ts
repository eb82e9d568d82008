import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { Model } from "../support/model.ts";
import { ROOT, test } from "../support/product.ts";

/** A one-word answer of the model, whatever the order of the fields around it. */
const ANSWER = /"message":\{[^}]*"content":"\w+"/;

test("the README's walk-through works as typed", async ({ product: demo }) => {
  await demo.start("demo", "Ctrl-C");
  const section = readFileSync(join(ROOT, "README.md"), "utf8").split("## Walk-through")[1].split("\n## ")[0];
  const typed = [...section.matchAll(/```sh\n(.*?)```/gs)].map((block) => block[1]).join("");

  // A line that ends in `# refused: CODE` must exit with 1 and print that code. All others must succeed.
  const refusals = /^(.*?) +# refused: (\w+)$/gm;
  expect(typed.match(refusals)).toHaveLength(5);
  const checked = typed.replace(refusals, 'code=0; said=$($1) || code=$?; [ $code = 1 ]; grep $2 <<<"$said"');
  const output = demo.run(checked);

  expect(output).toMatch(/v2 beside v1 +grounded +\d+ +0 +\d+ +WORSE/);
  expect(output).toMatch(ANSWER);
  expect(output).toMatch(/v3 +ACTIVE/);
  expect(output).toContain("APPROVED v3 → v1");
});

test("the README leads from init to an answer in six commands", async ({ product }) => {
  const section = readFileSync(join(ROOT, "README.md"), "utf8").split("## Your own prompts")[1];
  const commands = section.split("```")[1].replaceAll("\\\n", "").trim().split("\n").slice(1);
  expect(commands.length).toBeLessThanOrEqual(6);
  const model = new Model();
  await model.start();

  // Only the addresses change, and the password is typed.
  const serve = commands.indexOf("promptgate serve &");
  const before = commands.slice(0, serve).join("\n").replace("http://127.0.0.1:11434/v1", model.url);
  product.env.PROMPTGATE_TOKEN = await product.runAsync(
    `{ ${before}\n} <<<'a long enough password' >/dev/null; echo $PROMPTGATE_TOKEN`,
  );
  await product.start("serve", "listening on");
  const after = commands
    .slice(serve + 1)
    .join("\n")
    .replace("http://127.0.0.1:8080", product.url);
  expect(await product.runAsync(after)).toMatch(ANSWER);
  model.stop();
});
