// Takes the official TypeScript client from a 401 through discovery, registration and sign-in to some calls, and prints
// what it saw as JSON. Usage: node sign-in.ts VISIT, where VISIT is the JSON of `Visit`.

import {
  Client,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";

interface Visit {
  url: string;
  user: string;
  era: "legacy" | "modern";
  calls: { name: string; arguments: Record<string, unknown> }[];
}

/** Never fetched: the redirect to it is read instead. */
const CALLBACK = "http://127.0.0.1/callback";

const visit: Visit = JSON.parse(process.argv[2]);
const kept: {
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
  discovery?: OAuthDiscoveryState;
  verifier: string;
  callback: URLSearchParams;
} = { verifier: "", callback: new URLSearchParams() };

const authProvider: OAuthClientProvider = {
  redirectUrl: CALLBACK,
  clientMetadata: { client_name: "mcpgen-tests", redirect_uris: [CALLBACK], token_endpoint_auth_method: "none" },
  clientInformation: () => kept.client,
  saveClientInformation: (client) => keep({ client }),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => keep({ tokens }),
  discoveryState: () => kept.discovery,
  saveDiscoveryState: (discovery) => keep({ discovery }),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => keep({ verifier }),
  redirectToAuthorization: async (url) => keep({ callback: await browse(url) }),
};

const transport = () => new StreamableHTTPClientTransport(new URL(visit.url), { authProvider });
const mode = visit.era === "modern" ? { pin: "2026-07-28" } : "legacy";
const newClient = () => new Client({ name: "mcpgen-tests", version: "1" }, { versionNegotiation: { mode } });

const first = transport();
try {
  await newClient().connect(first);
  throw new Error("the server asked for no token");
} catch (error) {
  if (!(error instanceof UnauthorizedError)) throw error;
}
await first.finishAuth(kept.callback);

const client = newClient();
await client.connect(transport());
await client.listTools();
const results = [];
for (const call of visit.calls) {
  results.push(await client.callTool(call));
}
console.log(JSON.stringify({ era: client.getProtocolEra(), results }));
await client.close();

function keep(values: Partial<typeof kept>): void {
  Object.assign(kept, values);
}

/** Plays the user's browser: follows redirects, with cookies, as far as the callback. */
async function browse(start: URL): Promise<URLSearchParams> {
  const cookies: string[] = [];
  let url = start;
  while (!url.href.startsWith(CALLBACK)) {
    const headers = { cookie: cookies.join("; "), "x-user": visit.user };
    const response = await fetch(url, { headers, redirect: "manual" });
    cookies.unshift(...response.headers.getSetCookie().map((cookie) => cookie.split(";")[0]));
    const next = response.headers.get("location");
    if (next === null) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
    url = new URL(next, url);
  }
  return url.searchParams;
}
