import { printable } from "../base/printable.js";
import { brief, type CatalogChange, SEVERITIES } from "../mcp/catalog/change.js";
import { diffCatalogs } from "../mcp/catalog/diff.js";
import { loadTools } from "./catalog-input.js";
import { EXIT, printJson } from "./output.js";

export default async function diff(oldFile: string, newFile: string, options: { json?: boolean }): Promise<void> {
  const changes = diffCatalogs(await loadTools(oldFile), await loadTools(newFile));
  if (options.json) printJson({ changes });
  else console.log(printable([...changes.map(describe), summarize(changes)].join("\n")));
  process.exitCode = changes.some(({ severity }) => severity === "breaking") ? EXIT.fail : EXIT.pass;
}

function describe({ severity, tool, path, message, witness }: CatalogChange): string {
  const line = `${severity.padEnd(9)} ${[tool, path].filter(Boolean).join(" ")}: ${message}`.replaceAll("\n", " ");
  if (witness === undefined) return line;
  const proof = path.startsWith("inputSchema") ? "accepted before, rejected now" : "possible now, rejected before";
  return `${line}\n${" ".repeat(10)}${proof}: ${brief(witness, 300)}`;
}

function summarize(changes: CatalogChange[]): string {
  if (changes.length === 0) return "No change.";
  const counts = SEVERITIES.map((severity) => `${changes.filter((it) => it.severity === severity).length} ${severity}`);
  return `\n${counts.join(", ")}.`;
}
