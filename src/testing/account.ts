// What a test says of a result. For a scenario, these are the command's own words.

import { printable } from "../base/printable.js";
import { listed } from "../base/words.js";
import { effectiveStatus } from "../check/result/baseline.js";
import { type Evidence, toMilliseconds } from "../mcp/convergence/audit.js";
import { accountOf, headlineOf, indented } from "../report/failures.js";
import type { ScenarioResult } from "../report/result.js";
import type { ClientResult } from "./client/result.js";

export type AnyResult = ScenarioResult | ClientResult;

export function isClientResult(result: AnyResult): result is ClientResult {
  return "client" in result;
}

export function explain(result: AnyResult): string {
  const [title, lines] = isClientResult(result)
    ? [`${result.client} is ${result.verdict}`, accountOfClient(result)]
    : [effectiveStatus(result) === "pass" ? "passed" : headlineOf(result), accountOf(result)];
  const protocol = result.protocol ? ` on ${result.protocol}` : "";
  return [`${result.name}${protocol}: ${title}`, ...indented(lines)].map(printable).join("\n");
}

function accountOfClient(result: ClientResult): string[] {
  const { reason, differences, protocol } = result;
  const unspoken = result.unspoken.filter((one) => one !== protocol);
  const others = unspoken.length > 0 ? [`It doesn't speak ${listed(unspoken)}.`] : [];
  return [reason, ...differences, ...comparison(result), ...others];
}

function comparison({ status, verdict, next, soundVerdict, evidence }: ClientResult): string[] {
  if (status === "unknown") return [`next: ${next}`];
  if (status === "fail") {
    const how =
      soundVerdict === "converged" ? "it is converged" : `it is ${soundVerdict}, and offers what it discovered`;
    return [
      `A sound client does better: ${how}.`,
      `next: ${verdict === "unverifiable" ? (howToBound(evidence) ?? next) : next}`,
    ];
  }
  if (verdict === "converged") return [];
  const policy = evidence.maxAgeMs === null ? " Only a refresh policy (`maxAge`, or `--max-age`) would help." : "";
  return [`A sound client does no better: it is ${soundVerdict}.${policy}`];
}

function howToBound(evidence: Evidence): string | undefined {
  if (listedTooSoon(evidence)) return LIST_LATER;
  if (!evidence.clientDigest) return undefined;
  return evidence.maxAgeMs === null
    ? "Listen for change signals. If it refreshes on a timer instead, give that period as `maxAge` or `--max-age`."
    : "It kept a listing for longer than its policy allows. Refresh sooner, or give the period that it really has.";
}

const LIST_LATER =
  "It listed before its notification stream was open, so a change in between would be lost. List once it is open, or refresh on a timer and give that period as `maxAge`.";

/** Before 2026-07-28, both official clients open their stream in the background, after `connect()` has returned. */
function listedTooSoon({ listChanged, subscriptions, discoveryStartedAt }: Evidence): boolean {
  const [first] = subscriptions ?? [];
  return listChanged && !first?.closedAt && toMilliseconds(first?.acknowledgedAt) > toMilliseconds(discoveryStartedAt);
}
