import { groupBy } from "../base/memo.js";
import { printable } from "../base/printable.js";
import { brief, type CatalogChange, SEVERITIES, type Severity } from "../mcp/catalog/change.js";
import { diffCatalogs } from "../mcp/catalog/diff.js";
import { diffFromManifest } from "../mcp/catalog/diff-classes.js";
import { loadCatalog } from "./catalog-input.js";
import { EXIT, printJson } from "./output.js";

interface Options {
  json?: boolean;
  failOn: Severity;
}

const INDENT = " ".repeat(10);

export default async function diff(oldFile: string, newFile: string, { json, failOn }: Options): Promise<void> {
  const [before, after] = [await loadCatalog(oldFile), await loadCatalog(newFile)];
  const changes = before.manifest ? diffFromManifest(before.manifest, after) : diffCatalogs(before.tools, after.tools);
  if (json) printJson({ changes });
  else console.log(printable([...gather(changes).flatMap(describe), summarize(changes)].join("\n")));
  const fails = changes.some(({ severity }) => SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(failOn));
  process.exitCode = fails ? EXIT.fail : EXIT.pass;
}

/** A new schema generator makes the same change to every tool, which would bury the others. */
function gather(changes: CatalogChange[]): CatalogChange[][] {
  return [...groupBy(changes, ({ severity, path, message }) => JSON.stringify([severity, path, message])).values()];
}

function describe(alike: CatalogChange[]): string[] {
  const { severity, tool, path, message, witness } = alike[0]!;
  const tools = [...new Set(alike.map((change) => change.tool))];
  const isShared = tools.length > 1;
  const subject = [isShared ? `${tools.length} tools` : tool, path].filter(Boolean).join(" ");
  const lines = [`${severity.padEnd(9)} ${subject}: ${message}`];
  if (isShared) lines.push(INDENT + tools.join(", "));
  if (witness !== undefined) {
    const proof = path.startsWith("inputSchema") ? "accepted before, rejected now" : "possible now, rejected before";
    lines.push(`${INDENT}${proof}${isShared ? `, for ${tool}` : ""}: ${brief(witness, 300)}`);
  }
  return lines.map((line) => line.replaceAll("\n", " "));
}

function summarize(changes: CatalogChange[]): string {
  if (changes.length === 0) return "No change.";
  const counts = SEVERITIES.map((severity) => `${changes.filter((it) => it.severity === severity).length} ${severity}`);
  return `\n${counts.join(", ")}.`;
}
