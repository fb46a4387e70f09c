import type { Expectation, Owner, Urgency } from "../../setup/scenario/plan.js";
import { type JudgedAlert, judgeAlerts, URGENCIES } from "./alerts.js";
import { type CheckResult, failure, LINKS, type Link, type Status, worstStatus } from "./check-result.js";
import { checkEarned } from "./earned.js";
import { checkHeartbeat } from "./heartbeat.js";
import { checkObserved } from "./observed.js";
import { checkOnePage } from "./once.js";
import { caveatCheck, qualified } from "./qualify.js";
import { checkQuiet, checkQuietFor, OWNERS } from "./quiet.js";
import type { Policy, RunRecord } from "./record.js";
import { secretChecks } from "./secrets.js";

export interface Judgement {
  record: RunRecord;
  status: Status;
  brokenLink?: Link;
  checks: CheckResult[];
  alerts: JudgedAlert[];
}

/** The one place where a verdict is made, for every backend. It is pure. */
export function judge(record: RunRecord, policy: Policy): Judgement {
  const alerts = judgeAlerts(record, policy);
  const checks = [
    ...untouched(record),
    ...expectedChecks(record, alerts, policy),
    ...secretChecks(record),
    ...failedRules(record),
  ].map((check) => qualified(check, record));
  const hasFailed = checks.some(({ status }) => status === "fail");
  const unsound = record.caveats.find(({ about }) => about === "run" || (about === "failure" && hasFailed));
  if (unsound) return conclude({ record, alerts }, [caveatCheck("a sound trial", unsound)]);
  const ending = record.caveats.find(({ about }) => about === "ending");
  return conclude({ record, alerts }, ending ? [caveatCheck("drill completes", ending), ...checks] : checks);
}

function expectedChecks(record: RunRecord, alerts: JudgedAlert[], policy: Policy): CheckResult[] {
  const { expect } = record.plan;
  const told = expect.map((one) => (one.kind === "told" ? checkEarned(one, alerts, record, policy) : undefined));
  const owed = told.flatMap((one) =>
    one?.after !== undefined || one?.wouldBe === "pass" || one?.cause === "lost" ? one.alerts! : [],
  );
  const quiet = (owner: Owner | undefined, quietFor: readonly Urgency[]): Omit<CheckResult, "expected"> => ({
    quietFor,
    ...(owner ? checkQuietFor(owner, quietFor, alerts, owed, record, policy) : checkQuiet(quietFor, alerts, policy)),
  });
  const checks = expect.map((expectation, i): CheckResult => {
    const about = { expected: checkName(expectation), expectation, place: expectation.place };
    if (expectation.kind === "told") return { ...about, ...told[i]! };
    if (expectation.kind === "quiet") return { ...about, ...quiet(expectation.owner, URGENCIES) };
    if (expectation.kind === "heartbeat") return { ...about, ...checkHeartbeat(expectation, record, policy) };
    return { ...about, ...checkObserved(expectation, record) };
  });

  // A ticket also means that nobody is paged, but for an owner whose page the scenario asks for.
  const wanted = expect.filter((expectation) => expectation.kind === "told");
  const ticket = wanted.find(({ urgency }) => urgency === "ticket");
  const [owner, both] = OWNERS.filter((one) => !wanted.some((it) => it.urgency === "page" && it.owner === one));
  if (ticket && owner)
    checks.push({ expected: "no page", place: ticket.place, ...quiet(both ? undefined : owner, ["page"]) });
  if (policy.page.once && record.routed && alerts.some(({ urgency }) => urgency === "page"))
    checks.push({ expected: "one page", ...checkOnePage(alerts, policy) });
  return checks;
}

function checkName(expectation: Expectation): string {
  switch (expectation.kind) {
    case "told":
      return [expectation.urgency, expectation.owner, expectation.alert ?? []].flat().join(" ");
    case "quiet":
      return expectation.owner ? `quiet ${expectation.owner}` : "quiet";
    case "heartbeat":
    case "status":
      return expectation.kind;
    case "outcome":
      return `outcome ${expectation.outcome}`;
    case "verdict":
      return `verdict ${expectation.verdict}`;
    case "panel":
      return `panel ${expectation.title}`;
  }
}

function untouched({ plan, seen }: RunRecord): CheckResult[] {
  return plan.disturbances
    .filter((_, i) => !seen.touched[i])
    .map((disturbance) => ({
      expected: `${disturbance.kind} ${disturbance.name}`,
      place: disturbance.place,
      ...failure("untouched", { kind: "untouched", disturbance }),
    }));
}

function failedRules(record: RunRecord): CheckResult[] {
  const first = record.timeline.failures.find(({ rule }) => !record.outOfScope.has(rule));
  return first ? [{ expected: "rules evaluate", ...failure("error", { kind: "rule_failed", failure: first }) }] : [];
}

export function conclude({ record, alerts }: Pick<Judgement, "record" | "alerts">, checks: CheckResult[]): Judgement {
  const brokenLink = LINKS.find((link) => checks.some((check) => check.brokenLink === link));
  return { record, alerts, checks, brokenLink, status: worstStatus(checks.map(({ status }) => status)) };
}
