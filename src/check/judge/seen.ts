import { VERDICTS } from "../../mcp/catalog/verdict.js";
import type { Check, Statuses } from "../../mcp/probe/check.js";
import { OUTCOMES, type Outcome } from "../../mcp/protocol/outcome.js";
import type { Audit, Recording } from "../../model/recording.js";
import type { Plan } from "../../setup/scenario/plan.js";
import type { Seen } from "./record.js";
import { exposureIn } from "./secrets.js";

export function seenIn(recording: Recording, plan: Plan): Seen {
  const { kinds, kind, end } = recording.exchanges;
  const outcomes = new Set<Outcome>();
  const happened = new Uint8Array(kinds.length);
  for (let i = 0; i < kind.length; i++) if (end[i]! <= recording.duration) happened[kind[i]!] = 1;
  for (const [i, { actor, layer, outcome }] of kinds.entries()) {
    // The probe asks for some refusals on purpose. Its checks tell of the others.
    if (happened[i] && !(actor === "probe" && (layer === "edge" || layer === "http"))) outcomes.add(outcome);
  }
  return { ...seenFrom(recording, outcomes, plan), exposure: exposureIn(recording, plan) };
}

/** `ofExchanges` are the outcomes seen besides the probe's. */
export function seenFrom(
  recording: Pick<Recording, "events" | "touched">,
  ofExchanges: Iterable<Outcome>,
  plan: Plan,
): Seen {
  const checks = recording.events.filter((event) => event.type === "check");
  const last = lastOfEach(checksThatCount(checks, plan), (check) => check.vantage);
  const audits = lastOfEach(
    recording.events.filter((event) => event.type === "audit"),
    (audit) => audit.agent,
  );
  const [worst] = audits.sort((a: Audit, b: Audit) => VERDICTS.indexOf(b.verdict) - VERDICTS.indexOf(a.verdict));
  const outcomes = new Set([...ofExchanges, ...checks.map((check) => check.outcome)]);
  return {
    statuses: {
      live: across(last, "live"),
      ready: across(last, "ready"),
      contract_ok: across(last, "contract_ok"),
      synthetic_ok: across(last, "synthetic_ok"),
    },
    detail: last.find((check) => check.detail)?.detail,
    outcomes: OUTCOMES.filter((outcome) => outcomes.has(outcome)),
    verdict: worst?.verdict,
    verdictReason: worst?.reason,
    touched: recording.touched,
  };
}

/** Those made during the fault. One that outlasted it may have seen the recovery, so it is the last resort. */
function checksThatCount(checks: (Check & { at: number })[], plan: Plan): Check[] {
  const faults = plan.disturbances.filter(({ kind }) => kind === "fault");
  if (faults.length === 0) return checks;
  const during = (from: number, to: number): boolean =>
    faults.some(({ at, until = Infinity }) => from >= at && to < until);
  const within = checks.filter(({ startedAt, at }) => during(startedAt, at));
  return within.length > 0 ? within : checks.filter(({ startedAt }) => during(startedAt, startedAt));
}

function lastOfEach<T>(items: T[], keyOf: (item: T) => string): T[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

/** A status is false if it is false from any vantage point. */
export function across(checks: Check[], status: keyof Statuses): boolean | null {
  const values = checks.map((check) => check[status]).filter((value) => value !== null);
  return values.length === 0 ? null : values.every(Boolean);
}
