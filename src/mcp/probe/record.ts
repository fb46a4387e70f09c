import { PROJECTION } from "../catalog/digest.js";
import { discoveryDigests } from "../catalog/manifest.js";
import type { Outcome } from "../protocol/outcome.js";
import type { StdioCounts } from "../protocol/stdio-transport.js";
import type { Statuses } from "./check.js";
import type { ProbeFinding } from "./finding.js";
import type { ProbeResult } from "./prober.js";
import type { Redactor } from "./redact.js";

/** What was seen of a server at one time, fit to be stored or logged. Null means not known. */
export interface ObservationRecord extends Statuses {
  outcome: Outcome;
  first_outcome: Outcome;
  detail: string | null;
  server: string | null;
  server_version: string | null;
  environment: string | null;
  deployment: string | null;
  time: string;
  protocol: string | null;
  projection: string;
  tools: number | null;
  tools_digest: string | null;
  prompts_digest: string | null;
  resources_digest: string | null;
  templates_digest: string | null;
  instructions_digest: string | null;
  response_bytes: number;
  stdio?: StdioCounts | undefined;
  /** Those that block come first. */
  findings: ProbeFinding[];
  findings_total: number;
}

const MOST_TEXT = 1000;
const MOST_FINDINGS = 1000;

export function toObservationRecord(
  { check, discovered, findings }: ProbeResult,
  about: { server?: string | undefined; environment?: string | undefined; deployment?: string | undefined },
  redactor: Redactor,
): ObservationRecord {
  const clean = (text: string | undefined): string | null =>
    text === undefined ? null : redactor.text(text).slice(0, MOST_TEXT);
  const digests = discovered && discoveryDigests(discovered);
  const { live, ready, contract_ok, synthetic_ok, outcome } = check;
  return {
    ...{ live, ready, contract_ok, synthetic_ok, outcome },
    first_outcome: check.firstOutcome ?? outcome,
    detail: check.detail ?? null,
    server: about.server ?? clean(discovered?.serverInfo?.name),
    server_version: clean(discovered?.serverInfo?.version),
    environment: about.environment ?? null,
    deployment: about.deployment ?? null,
    time: new Date(check.startedAt).toISOString(),
    protocol: check.protocol,
    projection: PROJECTION,
    tools: discovered?.tools.length ?? null,
    tools_digest: check.tools_digest,
    prompts_digest: digests?.prompts ?? null,
    resources_digest: digests?.resources ?? null,
    templates_digest: digests?.templates ?? null,
    instructions_digest: digests?.instructions ?? null,
    response_bytes: check.responseBytes ?? 0,
    stdio: check.stdio,
    findings: findings
      .toSorted((a, b) => Number(b.blocking) - Number(a.blocking))
      .slice(0, MOST_FINDINGS)
      .map((finding) => ({ ...finding, message: clean(finding.message)!, name: clean(finding.name) ?? undefined })),
    findings_total: findings.length,
  };
}
