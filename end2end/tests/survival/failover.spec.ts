import { expect } from "@playwright/test";
import { Model } from "../../support/model.ts";
import { test } from "../../support/site.ts";

test("with the first provider killed under load, every request is answered", async ({ site }) => {
  const spare = new Model();
  await spare.start();
  site.providers = { mock: { failover: ["spare"] }, spare: { "base-url": spare.url } };
  await site.open();
  const answers: { status: number; model: string | null; text: string; id?: string }[] = [];
  let isKilled = false;
  // Its calls hang from here on, so that the kill finds some in flight.
  const kill = () => {
    isKilled = true;
    site.model.faults.invoice = () => setImmediate(() => site.model.stop());
  };

  const worker = async (_: unknown, number: number) => {
    while (answers.length < 400) {
      const answer = await site.chat(site.first, "invoice", {}, { stream: number % 2 === 1 });
      const [model, text] = [answer.headers.get("x-promptgate-model"), await answer.text()];
      const id = answer.headers.get("x-promptgate-package-id") ?? text.match(/PKG-\w+/)?.[0];
      answers.push({ status: answer.status, model, text, id });
      if (answers.length >= 100 && !isKilled) kill();
    }
  };
  await Promise.all(Array.from({ length: 16 }, worker));

  expect(answers.filter(({ status, text }) => status !== 200 || !/billing|\[DONE]/.test(text))).toEqual([]);
  expect(new Set(answers.map(({ model }) => model))).toEqual(new Set(["mock/m", "spare/m"]));
  let retried = 0;
  for (const { id, model } of answers) {
    const sealed = (await site.json(site.first, `/api/v1/evidence/packages/${id}`)).package;
    expect([sealed.model, sealed.outcome.error]).toEqual([model, null]);
    retried += sealed.outcome.attempts?.length ?? 0;
  }
  expect(retried, "only the calls that were in flight, since it then cools down").toBeLessThanOrEqual(32);
  expect(retried).toBeGreaterThan(0);
  spare.stop();
});
