import { expect, type Page } from "@playwright/test";
import { CLIENT, IdentityProvider } from "../support/identity.ts";
import { test as base, PASSWORD, RELEASES, type Site } from "../support/site.ts";

const ROLES = {
  admin: ["it"],
  releaser: ["leads"],
  editor: ["writers", "billing"],
  grants: { billing: { "key-prefixes": ["billing/"] } },
};

const test = base.extend<{ identity: IdentityProvider }>({
  identity: async ({ site }, use) => {
    const identity = new IdentityProvider();
    await site.open();
    await identity.start(site.first.url);
    await configure(site, identity);
    await use(identity);
    identity.stop();
  },
});

async function configure(site: Site, identity: IdentityProvider, more = {}) {
  const node = site.first;
  const oidc = {
    issuer: identity.url,
    "client-id": CLIENT.id,
    "client-secret-env": "OIDC_SECRET",
    roles: ROLES,
  };
  const settings = JSON.parse(node.run("cat promptgate.yaml"));
  node.write("promptgate.yaml", JSON.stringify({ ...settings, oidc: { ...oidc, ...more } }));
  node.env.OIDC_SECRET = CLIENT.secret;
  await node.end();
  await site.restart(node);
}

async function signIn(page: Page, site: Site, identity: IdentityProvider, user: string, path = "/home") {
  identity.user = user;
  await page.context().clearCookies();
  await page.goto(site.first.url + path);
  await page.getByRole("link", { name: "Sign in with your company account" }).click();
}

test("roles follow the claims at each sign-in, and a name links to no account", async ({
  page,
  site,
  identity,
}) => {
  identity.groups = { mina: ["writers"], "admin#2": ["billing"] };
  await signIn(page, site, identity, "mina", "/prompts");
  await expect(page.getByRole("link", { name: "triage" })).toBeVisible();
  await expect(page.locator(".viewer")).toContainText("mina Editor");
  const token = site.first.run("promptgate token create --user mina --scope admin");
  const status = async () => (await site.send(site.first, "/api/v1/prompts", undefined, token)).status;

  identity.groups.mina = ["leads", "writers"];
  await signIn(page, site, identity, "mina");
  await expect(page.locator(".viewer")).toContainText("mina Releaser");
  expect(await status()).toBe(200);

  identity.groups.mina = ["alumni"];
  await signIn(page, site, identity, "mina");
  await expect(page.getByRole("alert")).toContainText("gives you a role by your groups");
  expect(await status()).toBe(401);

  await signIn(page, site, identity, "admin#2", "/prompts");
  await expect(page.locator(".viewer")).toContainText("admin-2 Editor");
  await expect(page.getByText("No prompts yet")).toBeVisible();
  const { changes } = await site.json(site.first, "/api/v1/audit");
  expect(changes.slice(0, 4)).toMatchObject([
    { change: "CREATED", detail: "editor of billing/*" },
    { change: "TOKEN_REVOKED" },
    { change: "ROLE_WITHDRAWN" },
    { change: "MADE_RELEASER" },
  ]);
});

test("a wrong state, nonce, audience or verifier, an expired token and a stranger are refused", async ({
  page,
  site,
  identity,
}) => {
  identity.groups = { mina: ["it"] };
  const refusal = async (user: string, query: Record<string, string>, forged?: object) => {
    Object.assign(identity, { user, forged });
    await page.context().clearCookies();
    const begun = await page.request.get(`${site.first.url}/login/oidc`, { maxRedirects: 0 });
    const address = new URL(begun.headers().location);
    for (const [name, value] of Object.entries(query)) address.searchParams.set(name, value);
    await page.goto(address.href);
    const said = await page.getByRole("alert").innerText();
    await page.goto(`${site.first.url}/home`);
    await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
    return said;
  };
  expect(await refusal("mina", { state: "another" })).toContain("not begun in this browser");
  expect(await refusal("mina", { nonce: "another" })).toContain("nonce");
  expect(await refusal("mina", { code_challenge: "A".repeat(43) })).toContain("invalid_grant");
  expect(await refusal("mina", {}, { aud: "another-client" })).toContain("audience");
  expect(await refusal("mina", {}, { iss: "https://elsewhere.example" })).toContain("issuer");
  expect(await refusal("mina", {}, { exp: Math.floor(Date.now() / 1000) - 5 })).toContain("expired");
  expect(await refusal("stranger", {})).toContain("gives you a role");
  expect(site.first.run("promptgate user list")).not.toMatch(/mina|stranger/);

  // Signing again is not what was refused.
  identity.forged = {};
  await signIn(page, site, identity, "mina");
  await expect(page.locator(".viewer")).toContainText("mina Admin");
  expect(site.first.output).not.toContain(CLIENT.secret);
});

test("an account of each kind does not make two people", async ({ page, site, identity }) => {
  identity.groups = { mina: ["writers"], jun: ["leads"] };
  await site.qualify("v2");
  site.first.run("echo 'second-approver: true' >>prompts/suites/triage.yaml; promptgate push");
  await signIn(page, site, identity, "mina", "/releases/detail?promptKey=triage&promptVersion=v2");
  const canary = page.getByRole("group", { name: "Canary settings" });
  await canary.getByLabel("Share of traffic").fill("10");
  await canary.getByLabel("Reason").fill("It passed");
  await canary.getByRole("button", { name: "Ask for this move" }).click();
  await expect(page.getByRole("region", { name: "Waiting for approval" })).toBeVisible();
  const [{ executionKey }] = (await site.json(site.first, `${RELEASES}/approvals`)).approvals;
  expect(site.first.bash(`promptgate approve ${executionKey}`).output).toContain("APPROVER_NOT_INDEPENDENT");

  await signIn(page, site, identity, "jun", "/approvals");
  await expect(page.locator(".words ins").last()).toContainText("v2");
  await expect(page.getByRole("region", { name: "Evaluation" })).toContainText("20");
  await expect(page.getByRole("region", { name: "On traffic" })).toContainText("0 requests");
  await page.getByRole("button", { name: "Approve" }).click();
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
  expect(site.first.run("promptgate status")).toMatch(/v2 +CANARY 10%/);
});

test("with passwords off and the provider down, the command line is the way in", async ({
  page,
  site,
  identity,
}) => {
  await configure(site, identity, { passwords: false });
  identity.stop();
  const login = { form: { username: "admin", password: PASSWORD }, headers: { origin: site.first.url } };
  expect((await page.request.post(`${site.first.url}/login`, login)).status()).toBe(403);
  const begun = await page.request.get(`${site.first.url}/login/oidc`);
  expect([begun.status(), await begun.text()]).toEqual([502, expect.stringContaining("no usable answer")]);
  await page.goto(site.first.url);
  await expect(page.getByLabel("Password")).toHaveCount(0);
  const rescue = "PROMPTGATE_TOKEN=$(promptgate token create --user admin --scope admin) promptgate status";
  expect(site.first.run(rescue)).toContain("triage");
});
