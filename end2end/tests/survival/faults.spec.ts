import { Readable } from "node:stream";
import { expect } from "@playwright/test";
import { PACKAGE_ID, RELEASES, test } from "../../support/site.ts";

const MIB = 1 << 20;

test("on a full disk answers go on, writes fail clearly, and nothing is spoilt", async ({ site }) => {
  await site.open();
  const [node, archive] = [site.first, { promptKey: "triage", reason: "Test" }];
  const load = site.load(node);
  await load.more(20);

  node.limit("fsize", 0);
  await expect.poll(async () => (await site.chat(node)).headers.get(PACKAGE_ID)).toBeNull();
  for (let count = 0; count < 50; count++) expect((await site.chat(node)).status).toBe(200);
  const refusal = await site.json(node, `${RELEASES}/archive`, archive);
  expect(refusal).toMatchObject({ status: 503, code: "DATABASE_UNAVAILABLE" });

  node.limit("fsize", "unlimited");
  await load.more(20);
  await load.stop();
  expect((await site.json(node, "/api/v1/evidence/status")).gaps).toBeGreaterThanOrEqual(50);
  await site.expectIntact(node, load.sealed);
  const check =
    "import sqlite3; print(*sqlite3.connect('data/promptgate.db').execute('PRAGMA integrity_check'))";
  expect(node.run(`python -c "${check}"`)).toBe("('ok',)");
});

test("a provider that hangs, resets, floods or talks garbage gives an error in bounded memory", async ({
  site,
}) => {
  site.env.PROMPTGATE_PROVIDERS__MOCK__TIMEOUT = "5s";
  site.env.PROMPTGATE_LIMITS__ANSWER_BYTES = `${MIB}`;
  await site.open();
  site.first.limit("data", 256 * MIB);
  const endless = (piece: string) =>
    Readable.from(
      (function* () {
        for (;;) yield piece;
      })(),
    );
  const word = `data: ${JSON.stringify({ choices: [{ delta: { content: "a".repeat(9000) } }] })}\n\n`;
  Object.assign(site.model.faults, {
    hang: () => {},
    reset: (response) => response.socket?.resetAndDestroy(),
    flood: (response) => endless("a".repeat(65_536)).pipe(response),
    chatter: (response) => endless(word).pipe(response),
    garbage: (response) => response.end(Buffer.from([0xff, 0, 0xfe, 0x7b])),
  } satisfies typeof site.model.faults);

  const outcome = async (ticket: string, stream: boolean) => {
    const text = await (await site.chat(site.first, ticket, {}, { stream })).text();
    return text.slice(-500).match(/PROVIDER_\w+/i)?.[0];
  };
  const cases = [
    ["hang", "PROVIDER_TIMEOUT", "PROVIDER_TIMEOUT"],
    ["reset", "PROVIDER_UNREACHABLE", "PROVIDER_UNREACHABLE"],
    ["flood", "PROVIDER_BAD_ANSWER", "PROVIDER_BAD_ANSWER"],
    ["chatter", "PROVIDER_BAD_ANSWER", "PROVIDER_BAD_ANSWER"],
    ["garbage", "PROVIDER_BAD_ANSWER", "PROVIDER_STREAM_BROKEN"],
  ];
  for (const [ticket, ...codes] of cases) {
    const all = [false, true, false, true, false, true].map((stream) => outcome(ticket, stream));
    expect(await Promise.all(all), ticket).toEqual([...codes, ...codes, ...codes]);
  }
  const sound = await site.chat(site.first);
  await site.expectIntact(site.first, [sound.headers.get(PACKAGE_ID) ?? ""]);
});

test("SIGTERM lets a stream end and seals it, and seals what an endless one has said", async ({ site }) => {
  site.env.PROMPTGATE_LIMITS__DRAIN_SECONDS = "5";
  await site.open();
  const node = site.first;
  let goOn = () => {};
  site.model.pause = new Promise((resolve) => {
    goOn = resolve;
  });
  site.model.faults.endless = (response) =>
    response.write('data: {"choices":[{"delta":{"content":"so"}}]}\n\n');
  const [ending, endless] = await Promise.all(
    ["invoice", "endless"].map((ticket) => site.chat(node, ticket, { userId: ticket }, { stream: true })),
  );

  const ended = node.end();
  await expect
    .poll(() =>
      fetch(`${node.url}/readyz`).then(
        () => "open",
        () => "closed",
      ),
    )
    .toBe("closed");
  goOn();
  const text = await ending.text();
  expect(text).toMatch(/ling.*PKG-\w+.*\[DONE\]/s);
  await expect(endless.text()).rejects.toThrow();
  await ended;

  await site.restart(node);
  await site.expectIntact(node, [text.match(/PKG-\w+/)?.[0] ?? ""]);
  const { rows } = await site.json(node, "/api/v1/evidence/packages?userId=endless");
  expect(rows).toMatchObject([{ partial: true }]);
});
