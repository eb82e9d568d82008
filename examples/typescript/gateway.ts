// Stream an answer through the gateway: OpenAI's SDK needs only a base URL.
import OpenAI from "openai";

const client = new OpenAI({ baseURL: `${process.env.PROMPTGATE_URL}/v1`, apiKey: process.env.APP_TOKEN });

const request: OpenAI.ChatCompletionCreateParamsStreaming & { promptgate: object } = {
  model: "prompt/triage",
  messages: [],
  stream: true,
  // `userId` keeps this user on one side of a canary.
  promptgate: { variables: { ticket: "I was charged twice" }, event: { userId: "u7" } },
};
const { data: stream, response } = await client.chat.completions.create(request).withResponse();

process.stdout.write(`${response.headers.get("x-promptgate-version")} `);
for await (const chunk of stream) process.stdout.write(chunk.choices[0]?.delta.content ?? "");
process.stdout.write("\n");
