// Verifies an evidence export by the rules of docs/evidence-format.md: node verify.mjs EXPORT KEY_FILE
import { createHash, createPublicKey, verify } from "node:crypto";
import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";

/** @typedef {{ origin: string, id: Buffer, key: import("node:crypto").KeyObject }} Key */

/** @type {(...parts: (string | Buffer)[]) => Buffer} */
const hash = (...parts) => parts.reduce((sum, part) => sum.update(part), createHash("sha256")).digest();

/** @type {(holds: unknown, why: string) => void} */
function need(holds, why) {
  if (!holds) throw new Error(why);
}

/** @type {(leaves: Buffer[]) => Buffer} */
function rootOf(leaves) {
  if (leaves.length < 2) return leaves[0] ?? hash();
  let left = 1;
  while (left * 2 < leaves.length) left *= 2;
  return hash(Buffer.of(1), rootOf(leaves.slice(0, left)), rootOf(leaves.slice(left)));
}

/** @type {(text: string) => Key} */
function parseKey(text) {
  const [, origin, idHex, base64 = ""] = /^([^+]+)\+([^+]+)\+(.+)$/.exec(text.trim()) ?? [];
  const bytes = Buffer.from(base64, "base64");
  const id = hash(`${origin}\n`, bytes).subarray(0, 4);
  need(bytes.length === 33 && bytes[0] === 1 && id.toString("hex") === idHex, "that is not a public key");
  const jwk = { kty: "OKP", crv: "Ed25519", x: bytes.subarray(1).toString("base64url") };
  return { origin, id, key: createPublicKey({ key: jwk, format: "jwk" }) };
}

/** @type {(note: string, signer: Key) => string[] | null} */
function signedLines(note, { origin, id, key }) {
  const body = note.slice(0, note.indexOf("\n\n") + 1);
  const prefix = `— ${origin} `;
  const signed = note
    .slice(body.length + 1)
    .split("\n")
    .filter((line) => line.startsWith(prefix))
    .map((line) => Buffer.from(line.slice(prefix.length), "base64"))
    .some(
      (bytes) => id.equals(bytes.subarray(0, 4)) && verify(null, Buffer.from(body), key, bytes.subarray(4)),
    );
  return signed && body.startsWith(`${origin}\n`) ? body.split("\n").slice(0, -1) : null;
}

/** @type {(lines: string[], leaves: Buffer[]) => boolean} */
const covers = ([, size, root], leaves) =>
  size === String(leaves.length) && root === rootOf(leaves).toString("base64");

/** @type {(id?: string | null) => string | null} */
const idKey = (id) =>
  id == null ? null : (/^\[sha256:([0-9a-f]{64})\]$/.exec(id)?.[1] ?? hash(id).toString("hex"));

/** @type {(count?: number | null) => number | null} */
const capped = (count) => (count == null ? null : Math.min(count, 4294967295));

/** @type {(payload: any) => object} */
const columnsOf = ({
  packageId,
  requestKey,
  stage,
  capturedAt,
  descriptor,
  registryScope,
  event,
  outcome,
}) => ({
  packageId,
  requestKey,
  stage,
  capturedAt,
  promptKey: descriptor.promptKey,
  version: descriptor.promptVersion,
  scope: registryScope ?? null,
  userKey: idKey(event?.userId),
  tenantKey: idKey(event?.tenantId),
  correlationKey: idKey(event?.correlationId ?? event?.id),
  decision: outcome.decision?.replaceAll("\0", "\uFFFD") ?? null,
  latencyMs: capped(outcome.latencyMs),
  inputTokens: capped(outcome.usage?.inputTokens),
  outputTokens: capped(outcome.usage?.outputTokens),
});

/** @type {(entry: any, leaf: any) => boolean} */
function isIntact({ salt, payload, columns }, leaf) {
  if (typeof salt !== "string" || typeof payload !== "string") return false;
  // An LF in the salt would let the payload's first line be moved into it.
  if (salt.includes("\n") || hash(salt, "\n", payload).toString("hex") !== leaf.commitment) return false;
  return leaf.kind !== "package" || isDeepStrictEqual(columns, columnsOf(JSON.parse(payload)));
}

/** @type {(leaf: any, selection: any) => boolean} */
const isSelected = (leaf, { from, to, promptKey, requestKeys, packageIds }) =>
  ["package", "history"].includes(leaf.kind) &&
  (from == null || leaf.at >= from) &&
  (to == null || leaf.at <= to) &&
  (promptKey == null || leaf.promptKey === promptKey) &&
  (requestKeys == null || requestKeys.includes(leaf.requestKey)) &&
  (packageIds == null || packageIds.includes(leaf.packageId));

/** @type {(text: string, key: Key) => string} */
function verifyExport(text, key) {
  const [header, ...entries] = text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  const checkpoint = entries.pop();
  need(
    header.type === "header" && [1, 2, 3].includes(header.format),
    "this is not an export of format 1 to 3",
  );
  need(checkpoint?.type === "checkpoint", "the export does not end in a checkpoint");
  need(header.origin === key.origin, "the export is of another log than the key");

  const hashes = [];
  const leaves = [];
  const deleted = new Set();
  let rotations = 0;
  for (const [index, entry] of entries.entries()) {
    need(entry.type === "entry" && entry.index === index, `entry ${index} is not in its place`);
    const leaf = JSON.parse(entry.leaf);
    const handover = leaf.kind === "key" && signedLines(leaf.note, key);
    if (handover && covers(handover, hashes)) {
      key = parseKey(handover[3] ?? "");
      need(key.origin === header.origin, `entry ${index} hands over to a key of another log`);
      rotations++;
    }
    for (const of of leaf.kind === "deletion" ? leaf.of : []) {
      if (leaves[of]?.kind === "package" && (leaf.upTo == null || leaves[of].at <= leaf.upTo))
        deleted.add(of);
    }
    hashes.push(hash(Buffer.of(0), entry.leaf));
    leaves.push(leaf);
  }
  const last = signedLines(checkpoint.note, key);
  need(last, "the key in force has not signed the checkpoint");
  need(covers(last, hashes), "the entries do not give the checkpoint's size and root");

  let intact = 0;
  let byPolicy = 0;
  for (const [index, entry] of entries.entries()) {
    if ((entry.salt ?? entry.payload ?? entry.columns) != null) {
      need(isIntact(entry, leaves[index]), `entry ${index} is altered`);
      intact++;
    } else if (isSelected(leaves[index], header.selection)) {
      need(deleted.has(index), `entry ${index} is missing`);
      byPolicy++;
    }
  }
  return `Verified: ${intact} intact, ${byPolicy} deleted by policy, ${rotations} rotations`;
}

try {
  const [exportFile, keyFile] = process.argv.slice(2);
  need(keyFile, "usage: node verify.mjs EXPORT KEY_FILE");
  console.log(verifyExport(readFileSync(exportFile, "utf8"), parseKey(readFileSync(keyFile, "utf8"))));
} catch (error) {
  console.error(`Not verified: ${error.message}`);
  process.exitCode = 1;
}
