// Prints how a client would start the unpacked bundle in FOLDER, once its user has filled in FORM.
// Usage: node bundle.ts FOLDER FORM
import { readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";

const [folder = "", form = "{}"] = process.argv.slice(2);
const entry = await getMcpConfigForManifest({
  manifest: JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8")),
  extensionPath: folder,
  systemDirs: {},
  userConfig: JSON.parse(form),
  pathSeparator: sep,
});
console.log(JSON.stringify(entry));
