#!/usr/bin/env node
// usage: oidc-provider PORT
// An authorization server with one client, whose refresh tokens rotate. In place of a user's login,
// GET /test/refresh-token gives a first one.
import { createServer } from "node:http";
import Provider from "oidc-provider";

const port = Number(process.argv[2]);
const [clientId, accountId] = ["shop", "ada"];
const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [
    {
      client_id: clientId,
      client_secret: "not+a/real:secret 100%",
      grant_types: ["authorization_code", "client_credentials", "refresh_token"],
      redirect_uris: ["https://shop.example/callback"],
    },
  ],
  scopes: ["openid", "offline_access", "orders:read"],
  features: { clientCredentials: { enabled: true }, introspection: { enabled: true } },
  rotateRefreshToken: true,
});

async function firstRefreshToken() {
  const scope = "openid offline_access";
  const grant = new provider.Grant({ clientId, accountId });
  grant.addOIDCScope(scope);
  const client = await provider.Client.find(clientId);
  return new provider.RefreshToken({ accountId, client, scope, grantId: await grant.save() }).save();
}

const serve = provider.callback();
createServer(async (request, response) => {
  if (request.url === "/test/refresh-token") response.end(await firstRefreshToken());
  else serve(request, response);
}).listen(port, "127.0.0.1");
