import { printable } from "../base/printable.js";
import type { ProbeResult } from "../mcp/probe/prober.js";
import type { ObservationRecord } from "../mcp/probe/record.js";
import type { Redactor } from "../mcp/probe/redact.js";

const STATUSES = ["live", "ready", "contract_ok", "synthetic_ok"] as const;
const MOST_FINDINGS = 30;
/** Redaction comes first, so that no secret is cut in two, but it must not take for ever. */
const MOST_SAID = { redacted: 100_000, shown: 4000 };

export function describeRecord(record: ObservationRecord): string {
  const { server, server_version, protocol, tools, tools_digest, outcome, detail, stdio } = record;
  const rows = [
    ["server", server && `${server} ${server_version ?? ""}`.trim()],
    ["protocol", protocol],
    ["tools", tools_digest && `${tools}, ${tools_digest}`],
    ["stderr", stdio?.stderrBytes && `${stdio.stderrBytes} bytes`],
    ...STATUSES.map((name) => [name, record[name] === null ? "not checked" : record[name] ? "yes" : "NO"]),
    ["outcome", detail ? `${outcome}: ${detail}` : outcome],
  ];
  const table = rows.flatMap(([name, value]) => (value ? `${String(name).padEnd(14)}${oneLine(String(value))}` : []));
  const findings = describeFindings(record);
  return [...table, ...(findings.length > 0 ? ["", ...findings] : [])].join("\n");
}

export function describeFindings({ findings, findings_total }: ObservationRecord): string[] {
  const lines = findings.slice(0, MOST_FINDINGS).map(({ blocking, kind, message, owner }) => {
    return oneLine(`${blocking ? "blocks" : "note  "}  ${kind}: ${message}${owner ? ` (owner: ${owner})` : ""}`);
  });
  const more = findings_total - MOST_FINDINGS;
  return more > 0 ? [...lines, `and ${more} more; see --json`] : lines;
}

/** A server's own words can hold secrets that nothing would recognise, so they are shown only on request. */
export function printServerWords({ said }: ProbeResult, redactor: Redactor, verbose = false): void {
  if (!said?.trim()) return;
  if (!verbose) {
    console.error("Add --verbose to see what the server said.");
    return;
  }
  const text = redactor.text(said.slice(0, MOST_SAID.redacted)).slice(0, MOST_SAID.shown).trim();
  console.error(printable(`The server said:\n${text.replace(/^/gm, "  ")}`));
}

function oneLine(text: string): string {
  return text.replaceAll("\n", " ");
}
