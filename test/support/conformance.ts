import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { folderWith } from "./cli.js";
import { NEWER_NODE } from "./needs.js";

const CLI = createRequire(import.meta.url).resolve("@modelcontextprotocol/conformance/dist/index.js");

/**
 * Runs the official server scenarios of one revision, and gives each one's checks by its name.
 * The exit code says nothing: it is 0 for a scenario that was skipped, and 1 for a feature that a server may lack.
 */
export async function conformance(url, protocol) {
  const out = folderWith({});
  const args = [CLI, "server", "--url", url, "--suite", "all", "--spec-version", protocol, "-o", out];
  await new Promise((resolve) => execFile(NEWER_NODE, args, { maxBuffer: 2 ** 26 }, resolve));
  return Object.fromEntries(
    readdirSync(out).map((folder) => [
      folder.replace(/^server-|-\d{4}-\d\d-\d\dT.*$/g, ""),
      JSON.parse(readFileSync(join(out, folder, "checks.json"), "utf8")),
    ]),
  );
}
