/** One streamed tool loop in each SDK. Usage: tool-loops.ts SDK PROMPT_KEY... */
import { createOpenAI } from "@ai-sdk/openai";
import { jsonSchema, stepCountIs, streamText, tool } from "ai";
import OpenAI from "openai";

const settings = { baseURL: `${process.env.PROMPTGATE_URL}/v1`, apiKey: process.env.APP_TOKEN };
const question = "Is order 7 paid? Look it up.";
const parameters = { type: "object", properties: { order: { type: "integer" } } } as const;
const lookUp = ({ order }: { order: number }): string => `Order ${order} was paid.`;

async function openaiChat(model: string): Promise<string | null> {
  const own = { name: "look_up", description: "", function: lookUp, parse: JSON.parse, parameters };
  const run = new OpenAI(settings).chat.completions.runTools({
    model,
    stream: true,
    messages: [{ role: "user", content: question }],
    tools: [{ type: "function", function: own }],
  });
  return run.finalContent();
}

async function openaiResponses(model: string): Promise<string> {
  const client = new OpenAI(settings);
  const tools = [{ type: "function", name: "look_up", parameters, strict: false } as const];
  const input: OpenAI.Responses.ResponseInput = [{ role: "user", content: question }];
  for (;;) {
    const { output, output_text } = await client.responses.stream({ model, input, tools }).finalResponse();
    const calls = output.filter((item) => item.type === "function_call");
    if (calls.length === 0) return output_text;
    input.push(...(output as OpenAI.Responses.ResponseInput));
    for (const { call_id, arguments: given } of calls) {
      input.push({ type: "function_call_output", call_id, output: lookUp(JSON.parse(given)) });
    }
  }
}

async function vercel(model: string): Promise<string> {
  return streamText({
    model: createOpenAI(settings)(model),
    // Or it refers to earlier answers by their ids, and promptgate stores none.
    providerOptions: { openai: { store: false } },
    prompt: question,
    tools: { look_up: tool({ inputSchema: jsonSchema<{ order: number }>(parameters), execute: lookUp }) },
    stopWhen: stepCountIs(3),
  }).text;
}

const [sdk, ...keys] = process.argv.slice(2);
const loop = [openaiChat, openaiResponses, vercel].find(({ name }) => name === sdk);
if (!loop) throw new Error(`no loop is named ${sdk}`);
for (const key of keys) console.log(await loop(`prompt/${key}`));
