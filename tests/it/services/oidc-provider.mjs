#!/usr/bin/env node
// usage: oidc-provider PORT
// An authorization server for the tests and the contacts example.
// - The client `shop` has refresh tokens that rotate. GET /test/refresh-token gives a first one.
// - MCP clients register themselves. Signing in asks for no password: the user is the X-User header, or alice.
// - The client `contacts` exchanges a user's token for that user's token of the example API.
import { createServer } from "node:http";
import { createRemoteJWKSet, jwtVerify } from "jose";
import Provider, { errors } from "oidc-provider";

const EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange";
const ACCESS_TOKEN = "urn:ietf:params:oauth:token-type:access_token";

const port = Number(process.argv[2]);
const issuer = `http://127.0.0.1:${port}`;
const provider = new Provider(issuer, {
  clients: [
    {
      client_id: "shop",
      client_secret: "not+a/real:secret 100%",
      grant_types: ["authorization_code", "client_credentials", "refresh_token"],
      redirect_uris: ["https://shop.example/callback"],
    },
    { client_id: "contacts", client_secret: "example-secret", grant_types: [EXCHANGE], response_types: [] },
  ],
  scopes: ["openid", "offline_access", "orders:read", "contacts:write"],
  features: {
    clientCredentials: { enabled: true },
    devInteractions: { enabled: false },
    introspection: { enabled: true },
    registration: { enabled: true },
    resourceIndicators: { getResourceServerInfo: () => ({ scope: "contacts:write", accessTokenFormat: "jwt" }) },
  },
  rotateRefreshToken: true,
});

const keys = createRemoteJWKSet(new URL("/jwks", issuer));
provider.registerGrantType(EXCHANGE, exchange, ["subject_token", "subject_token_type"]);

async function exchange(context) {
  const { subject_token, subject_token_type } = context.oidc.params;
  const verified = await jwtVerify(subject_token, keys, { issuer }).catch(() => undefined);
  if (!verified || subject_token_type !== ACCESS_TOKEN) {
    throw new errors.InvalidRequest("subject_token is not an access token of this issuer");
  }
  const token = `example-token-of-${verified.payload.sub}`;
  context.body = { access_token: token, issued_token_type: ACCESS_TOKEN, token_type: "Bearer", expires_in: 600 };
}

async function firstRefreshToken() {
  const [clientId, accountId, scope] = ["shop", "ada", "openid offline_access"];
  const grant = new provider.Grant({ clientId, accountId });
  grant.addOIDCScope(scope);
  const client = await provider.Client.find(clientId);
  return new provider.RefreshToken({ accountId, client, scope, grantId: await grant.save() }).save();
}

async function signIn(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  const accountId = request.headers["x-user"] ?? "alice";
  const grant = new provider.Grant({ clientId: params.client_id, accountId });
  grant.addOIDCScope(params.scope);
  grant.addResourceScope(params.resource, params.scope);
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, result);
}

const serve = provider.callback();
createServer(async (request, response) => {
  if (request.url === "/test/refresh-token") response.end(await firstRefreshToken());
  else if (request.url.startsWith("/interaction/")) await signIn(request, response);
  else serve(request, response);
}).listen(port, "127.0.0.1");
