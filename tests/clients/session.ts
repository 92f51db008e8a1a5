// Runs one session of an official MCP client against a stdio server, and prints what the client saw as JSON.
// Usage: node session.ts SESSION, where SESSION is the JSON of `Session`. The server gets this process's variables.

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioClientTransportV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

interface Call {
  name: string;
  arguments: Record<string, unknown>;
}

interface Session {
  client: "v1" | "v2-legacy" | "v2-modern";
  server: { command: string; args: string[] };
  /** What the user answers to every question. */
  user: "accept" | "decline";
  calls: Call[];
}

interface Question {
  message: string;
  requestedSchema?: { properties: Record<string, { type?: string }> };
}

interface Connection {
  client: Client | ClientV1;
  era: string | undefined;
  call(call: Call): Promise<unknown>;
}

const session: Session = JSON.parse(process.argv[2]);
const server = { ...session.server, env: process.env as Record<string, string> };
const identity = { name: "mcpgen-tests", version: "1" };
const capabilities = { elicitation: { form: {} } };
const questions: string[] = [];
const progress: number[] = [];
const onprogress = (update: { progress: number }) => progress.push(update.progress);

const { client, era, call } = await (session.client === "v1" ? connectV1() : connectV2());
// A client checks results against the output schemas that it has listed.
const { tools } = await client.listTools();
const results = [];
for (const next of session.calls) {
  results.push(await call(next));
}
await client.close();
console.log(JSON.stringify({ era, tools, results, questions, progress }));

async function connectV1(): Promise<Connection> {
  const client = new ClientV1(identity, { capabilities });
  client.setRequestHandler(ElicitRequestSchema, ({ params }) => answer(params));
  await client.connect(new StdioClientTransportV1(server));
  return { client, era: "legacy", call: (call) => client.callTool(call, undefined, { onprogress }) };
}

async function connectV2(): Promise<Connection> {
  const mode = session.client === "v2-modern" ? { pin: "2026-07-28" } : "legacy";
  const client = new Client(identity, { capabilities, versionNegotiation: { mode } });
  client.setRequestHandler("elicitation/create", ({ params }) => answer(params));
  await client.connect(new StdioClientTransport(server));
  return { client, era: client.getProtocolEra(), call: (call) => client.callTool(call, { onprogress }) };
}

function answer(question: Question) {
  questions.push(question.message);
  if (session.user === "decline") {
    return { action: session.user };
  }
  const boxes = Object.entries(question.requestedSchema?.properties ?? {}).filter(([, { type }]) => type === "boolean");
  return { action: session.user, content: Object.fromEntries(boxes.map(([name]) => [name, true])) };
}
