import { createSign, generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import Provider from "oidc-provider";

export const CLIENT = { id: "promptgate", secret: "a secret that only the two of them know" };

/** A real OpenID provider on loopback, which signs in whoever `user` names. */
export class IdentityProvider {
  url = "";
  user = "";
  groups: Record<string, string[]> = {};
  /** Claims that replace those of the ID tokens, which are then signed again with the right key. */
  forged?: object;
  private readonly server = createServer();
  private readonly key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;

  async start(consoleUrl: string) {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    const provider = new Provider(this.url, {
      clients: [
        {
          client_id: CLIENT.id,
          client_secret: CLIENT.secret,
          redirect_uris: [`${consoleUrl}/login/oidc/callback`],
        },
      ],
      jwks: { keys: [this.key.export({ format: "jwk" })] },
      cookies: { keys: ["for tests"] },
      pkce: { required: () => true },
      claims: { profile: ["preferred_username", "groups"], email: ["email"] },
      features: { devInteractions: { enabled: false } },
      findAccount: (_, sub) => ({
        accountId: sub,
        claims: () => ({ sub, preferred_username: sub.split("#")[0], groups: this.groups[sub] }),
      }),
    });
    provider.use(async (context, next) => {
      if (context.path.startsWith("/interaction/")) {
        const grant = new provider.Grant({ accountId: this.user, clientId: CLIENT.id });
        grant.addOIDCScope("openid profile email");
        const result = { login: { accountId: this.user }, consent: { grantId: await grant.save() } };
        return context.redirect(await provider.interactionResult(context.req, context.res, result));
      }
      await next();
      const body = context.body as { id_token?: string } | undefined;
      if (this.forged && body?.id_token) body.id_token = this.signedAgain(body.id_token);
    });
    this.server.on("request", provider.callback());
  }

  stop() {
    this.server.close();
    this.server.closeAllConnections();
  }

  private signedAgain(token: string) {
    const [header, payload] = token.split(".");
    const claims = { ...JSON.parse(Buffer.from(payload, "base64url").toString()), ...this.forged };
    const text = `${header}.${Buffer.from(JSON.stringify(claims)).toString("base64url")}`;
    return `${text}.${createSign("RSA-SHA256").update(text).sign(this.key, "base64url")}`;
  }
}
