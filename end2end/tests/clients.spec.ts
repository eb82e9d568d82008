import { LangfuseClient } from "@langfuse/client";
import { expect } from "@playwright/test";
import { test } from "../support/product.ts";

const TEXT = 'Greet {{ name }} & answer {"to": {"name": "{{ name }}"}} in {{ 언어 }}.';
const CHAT = `=== SYSTEM ===
Sort for {{ name }}.
=== USER 1 ===
A <b>bill</b>
=== ASSISTANT 1 ===
billing
=== HISTORY ===
earlier
=== USER ===
{{ 언어 }}`;
const variables = { name: 'Ada <"a&b"> {{ 언어 }}', 언어: "한국어" };
const history = [{ role: "user", content: "Hello" }];

const PYTHON = `
import json, sys
from langfuse import Langfuse
variables, history = json.load(open("input.json"))
client = Langfuse(public_key="pk", secret_key=sys.argv[2], base_url=sys.argv[1], tracing_enabled=False)
text, chat = client.get_prompt("greeting"), client.get_prompt("support/triage", type="chat")
names = [prompt.name for prompt in client.api.prompts.list().data]
print(json.dumps([text.compile(**variables), chat.compile(**variables, earlier=history), chat.config, names]))
`;

test("Langfuse's own clients compile the text that the render route gives", async ({ product }) => {
  product.write("prompts/greeting.md", TEXT);
  product.write("prompts/support/triage.md", CHAT);
  product.run("promptgate freeze greeting v1 -m First; promptgate freeze support/triage v1 -m First");
  await product.start("serve", "listening on");
  const token = product.run(`
    export PROMPTGATE_TOKEN=$(promptgate user add ada --role admin --password-stdin --with-token <<<'a long enough password')
    for key in greeting support/triage; do promptgate release $key v1 --to ACTIVE -m First >&2; done 2>/dev/null
    promptgate token create --user ada --scope runtime`);
  const render = async (fields: object) => {
    const body = JSON.stringify({ variables, ...fields });
    const headers = { authorization: `Bearer ${token}` };
    return (await fetch(`${product.url}/api/v1/render`, { method: "POST", headers, body })).json();
  };
  const text = (await render({ promptKey: "greeting" })).messages[0].content;
  const chat = await render({ promptKey: "support/triage", history });
  expect(chat.messages).toHaveLength(5);
  const config = { promptgate: { promptVersion: "v1", bundleHash: chat.bundleHash } };

  const client = new LangfuseClient({ publicKey: "pk", secretKey: token, baseUrl: product.url });
  expect((await client.prompt.get("greeting")).compile(variables)).toBe(text);
  const theirs = await client.prompt.get("support/triage", { type: "chat" });
  expect(theirs.compile(variables, { earlier: history })).toEqual(chat.messages);
  expect(theirs.config).toEqual(config);

  product.write("input.json", JSON.stringify([variables, history]));
  product.write("client.py", PYTHON);
  const printed = await product.runAsync(`python client.py ${product.url} ${token}`);
  expect(JSON.parse(printed)).toEqual([text, chat.messages, config, ["greeting", "support/triage"]]);
});

test("schemathesis finds no server error and no answer outside the document", async ({ demo }) => {
  test.setTimeout(600_000);
  const checks = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
  ];
  // Left out: the routes with which it would lock itself out.
  const report = await demo.runAsync(`. promptgate-demo/demo.env
    schemathesis run ${demo.url}/api/v1/openapi.json --header "Authorization: Bearer $PROMPTGATE_TOKEN" \\
      --checks ${checks.join(",")} --phases fuzzing --max-examples 15 --seed 1 --no-color \\
      --suppress-health-check all --exclude-path-regex '/(revoke|disable|remove|role|password)$'`);
  expect(Number(report.match(/Tested: (\d+)/)?.[1])).toBeGreaterThan(80);
});
