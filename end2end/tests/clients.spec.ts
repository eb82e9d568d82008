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
client = Langfuse(public_key="pk", secret_key=sys.argv[2], base_url=sys.argv[1], should_export_span=lambda span: False)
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

const SCORING = `
import sys
from langfuse import Langfuse
client = Langfuse(public_key="pk", secret_key=sys.argv[2], base_url=sys.argv[1], should_export_span=lambda span: False)
client.create_score(name="python", value=0.25, trace_id=sys.argv[3], comment="Wrong team")
client.create_score(name="liked", value=True, data_type="BOOLEAN", metadata={"requestId": sys.argv[3]})
client.flush()
`;

test("Langfuse's own clients send scores", async ({ demo }) => {
  const token = demo.run(". promptgate-demo/demo.env; echo $APP_TOKEN");
  const answer = await fetch(`${demo.url}/v1/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}` },
    body: JSON.stringify({ model: "prompt/triage", promptgate: { variables: { ticket: "A refund" } } }),
  });
  const traceId = answer.headers.get("x-promptgate-request-id") ?? "";

  const client = new LangfuseClient({ publicKey: "pk", secretKey: token, baseUrl: demo.url });
  client.score.create({ name: "script", value: 0.75, traceId });
  await client.flush();
  demo.write("score.py", SCORING);
  await demo.runAsync(`python score.py ${demo.url} ${token} ${traceId}`);

  const quality = demo.run(". promptgate-demo/demo.env; promptgate quality triage");
  expect(quality).toMatch(/script +application +1 +0\.75/);
  expect(quality).toMatch(/python +application +1 +0\.25/);
  expect(quality).toMatch(/liked +application +1 +1\.00/);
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
