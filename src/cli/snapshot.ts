import { existsSync } from "node:fs";
import { printable } from "../base/printable.js";
import { readSource } from "../base/read.js";
import { writeText } from "../base/write.js";
import { departuresFrom } from "../mcp/catalog/contract.js";
import { lint } from "../mcp/catalog/lint.js";
import { buildManifest, type Discovery, type Manifest } from "../mcp/catalog/manifest.js";
import { parseManifest } from "../mcp/catalog/manifest-file.js";
import { manifestText } from "../mcp/catalog/manifest-text.js";
import { changesData } from "../mcp/catalog/tool.js";
import type { ProbeFinding } from "../mcp/probe/finding.js";
import { newestAllowed } from "../mcp/probe/prober.js";
import { toObservationRecord } from "../mcp/probe/record.js";
import { Redactor } from "../mcp/probe/redact.js";
import { connectionTo } from "../mcp/probe/target.js";
import { EXIT, printJson } from "./output.js";
import { describeFindings, printServerWords } from "./probe-report.js";
import { checkOnce, readTarget, type TargetOptions } from "./target-options.js";

interface Options extends TargetOptions {
  output?: string;
  force?: boolean;
  verbose?: boolean;
  json?: boolean;
}

const MOST_NAMES = 30;

export default async function snapshot(words: string[], options: Options): Promise<void> {
  const target = await readTarget(words, options);
  const output = options.output === "-" ? undefined : options.output;
  const source = output !== undefined && existsSync(output) ? readSource(output) : undefined;
  const old = source?.text.trim() ? source : undefined;
  const previous = old && parseManifest(old);
  const redactor = new Redactor();
  // The old manifest is not given to the prober, which would make its synthetic call.
  const probed = await checkOnce({
    ...connectionTo(target, redactor),
    protocol: target.protocol ?? (previous && newestAllowed([previous])),
    pinned: target.protocol !== undefined,
  });
  const { discovered, check } = probed;
  const failedLists = probed.findings.filter(({ kind }) => kind === "list_failed");
  const findings = discovered
    ? [...lint(discovered, previous?.lint), ...failedLists, ...(previous ? news(discovered, previous) : [])]
    : probed.findings;
  const record = toObservationRecord({ ...probed, findings }, { environment: previous?.environment }, redactor);
  const isFlawed = findings.some(({ blocking }) => blocking);
  const text = discovered && manifestText(discovered, old);

  let refusal: string | undefined;
  if (text === undefined) refusal = `The catalog could not be read (${check.outcome}): ${check.detail}`;
  else if (!options.force && (findings.some(({ kind }) => kind === "secret") || redactor.isKnownIn(text))) {
    refusal = "The catalog holds a secret. Take it out of the server, or add --force if it is not a secret.";
  } else if (!options.force && isFlawed && old) {
    refusal = "A blocking finding is listed above, so the manifest was not replaced. Fix the server, or add --force.";
  }
  const manifest = refusal ? undefined : text;
  if (manifest && output) writeText(output, manifest);

  if (options.json)
    printJson({ ...record, file: manifest && output ? output : null, manifest: (!output && manifest) || null });
  else if (manifest && !output) process.stdout.write(manifest);
  const wrote = output ? [`Wrote ${output}, with ${record.tools} tools.`] : [];
  const verdict = refusal ? [refusal, "Nothing was written."] : [...wrote, ...approvals(discovered!, previous)];
  for (const line of [...describeFindings(record), ...verdict]) console.error(printable(line));
  printServerWords(probed, redactor, options.verbose);
  process.exitCode = refusal || isFlawed ? EXIT.fail : failedLists.length > 0 ? EXIT.unknown : EXIT.pass;
}

/** What has come, gone or changed since the last snapshot. Only another server's catalog is not to be written. */
function news(discovered: Discovery, previous: Manifest): ProbeFinding[] {
  return departuresFrom(previous, discovered).map((finding) => {
    const isKept = finding.kind === "required_missing" || finding.kind === "optional_missing";
    const message = `${finding.message}${isKept ? "; its entry stays until you delete it" : ""}`;
    return { ...finding, message, blocking: finding.kind === "wrong_server" };
  });
}

/** Names the tools that can change data: those that a first snapshot approves, or those that still await approval. */
function approvals(discovered: Discovery, previous: Manifest | undefined): string[] {
  const names = buildManifest(discovered, previous)
    .tools.filter(({ definition, approved }) => definition && (previous ? approved === false : changesData(definition)))
    .map(({ name }) => name);
  if (names.length === 0) return [];
  const more = names.length > MOST_NAMES ? ` and ${names.length - MOST_NAMES} more` : "";
  const tools = `${names.slice(0, MOST_NAMES).join(", ")}${more}`;
  return previous
    ? [`Not approved to change data: ${tools}.`, '`probe` blocks until you delete "approved: false" from each entry.']
    : [`A first snapshot approves every tool. Review those that can change data: ${tools}.`];
}
