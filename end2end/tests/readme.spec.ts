import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { ROOT, test } from "../support/product.ts";

test("the README's walk-through works as typed", async ({ demo }) => {
  const section = readFileSync(join(ROOT, "README.md"), "utf8").split("## Walk-through")[1].split("\n## ")[0];
  const typed = [...section.matchAll(/```sh\n(.*?)```/gs)].map((block) => block[1]).join("");

  // A line that ends in `# refused: CODE` must exit with 1 and print that code. All others must succeed.
  const refusals = /^(.*?) +# refused: (\w+)$/gm;
  expect(typed.match(refusals)).toHaveLength(4);
  const checked = typed.replace(refusals, 'code=0; said=$($1) || code=$?; [ $code = 1 ]; grep $2 <<<"$said"');
  const output = demo.run(checked);

  expect(output).toContain('"content":"billing"');
  expect(output).toMatch(/v3 +ACTIVE/);
  expect(output).toContain("APPROVED v3 → v1");
});
