import { expect } from "@playwright/test";
import { ROOT, test } from "../support/product.ts";
import { KINDS, RecordedProvider } from "../support/recorded.ts";

const PYTHON = `python ${ROOT}/examples/python/tool_loops.py`;
const SCRIPT = `${ROOT}/examples/typescript/node_modules/.bin/tsx ${ROOT}/examples/typescript/tool-loops.ts`;
const LOOPS = [
  ...["openai_chat", "openai_responses", "anthropic", "agents", "pydantic_ai", "langchain"].map((it) => [
    PYTHON,
    it,
  ]),
  ...["openaiChat", "openaiResponses", "vercel"].map((it) => [SCRIPT, it]),
];
/** These keep all of an answer that they send back. */
const FAITHFUL = ["openai_chat", "openai_responses", "anthropic", "agents", "openaiResponses"];

test("each SDK finishes a streamed tool loop with each kind of provider", async ({ product }) => {
  test.slow();
  const provider = new RecordedProvider();
  await provider.start();
  const kinds = Object.values(KINDS);
  const providers = Object.fromEntries(kinds.map((kind) => [kind, { kind, "base-url": provider.url }]));
  product.write("promptgate.yaml", JSON.stringify({ providers }));
  for (const kind of kinds) {
    const front = `model: ${kind}/small\nlast-message: question`;
    product.write(
      `prompts/${kind}.md`,
      `---\n${front}\n---\n=== SYSTEM ===\nHelp.\n=== USER ===\nQ: {{ question }}`,
    );
    product.run(`promptgate freeze ${kind} v1 -m First`);
  }
  await product.start("serve", "listening on");
  product.env.APP_TOKEN = product.run(`
    export PROMPTGATE_TOKEN=$(promptgate user add ada --role admin --password-stdin --with-token <<<'a long enough password')
    for key in ${kinds.join(" ")}; do promptgate release $key v1 --to ACTIVE -m First >/dev/null; done
    promptgate token create --user ada --scope runtime 2>/dev/null`);

  for (const [program, sdk] of LOOPS) {
    await test.step(sdk, async () => {
      const answers = await product.runAsync(`${program} ${sdk} ${kinds.join(" ")}`);
      expect(answers.split("\n")).toEqual(kinds.map(() => "It is paid."));
      const asked = provider.asked.splice(0);
      expect(asked.map(({ kind }) => kind)).toEqual(kinds.flatMap((kind) => [kind, kind]));
      for (const { kind, body } of asked.filter((_, place) => place % 2 === 1)) {
        expect(body).toContain("Q: Is order 7 paid?");
        expect(body).not.toContain("_promptgate1_");
        if (FAITHFUL.includes(sdk)) expect.soft(body, sdk).toContain(`signed-by-${kind}`);
      }
    });
  }
  provider.stop();
});
