import type { Expectation } from "../../setup/scenario/plan.js";
import { type Alert, alertsOf, URGENCIES, when } from "./alerts.js";
import { decideObserved } from "./observed.js";
import { decideOnce } from "./once.js";
import { decideQuiet, decideQuietFor, OWNERS } from "./quiet.js";
import { failure, LINKS, type Link, type Ruling, STATUSES, type Status, worstStatus } from "./ruling.js";
import { secretRulings } from "./secrets.js";
import { decideTold } from "./told.js";
import type { Policy, Trial } from "./trial.js";

export interface Judgement {
  trial: Trial;
  status: Status;
  brokenLink?: Link;
  rulings: Ruling[];
  alerts: Alert[];
}

export function judge(trial: Trial, policy: Policy): Judgement {
  const { expect } = trial.plan;
  const alerts = alertsOf(trial, policy);
  const told = expect.map((expectation, i) =>
    expectation.kind === "told" ? decideTold(expectation, alerts, trial, policy, trial.silences?.get(i)) : undefined,
  );
  const owed = told.flatMap((decision) =>
    decision?.after !== undefined || decision?.cause === "lost" ? decision.episodes! : [],
  );
  const rulings = expect.map((expectation, i): Ruling => {
    const about = { expected: nameOf(expectation), expectation, place: expectation.place };
    if (expectation.kind === "told") return { ...about, ...told[i]! };
    if (expectation.kind !== "quiet") return { ...about, ...decideObserved(expectation, trial) };
    if (!expectation.owner) return { ...about, ...decideQuiet(URGENCIES, alerts, trial, policy) };
    return { ...about, ...decideQuietFor(expectation.owner, URGENCIES, alerts, owed, trial, policy) };
  });

  // A ticket also means that nobody is paged, but for an owner whose page the scenario asks for.
  const wanted = expect.filter((expectation) => expectation.kind === "told");
  const ticket = wanted.find(({ urgency }) => urgency === "ticket");
  const [owner, both] = OWNERS.filter((one) => !wanted.some((it) => it.urgency === "page" && it.owner === one));
  if (ticket && owner) {
    const decision = both
      ? decideQuiet(["page"], alerts, trial, policy)
      : decideQuietFor(owner, ["page"], alerts, owed, trial, policy);
    rulings.push({ expected: "no page", place: ticket.place, ...decision });
  }
  if (policy.page.once && trial.routed && alerts.some(({ urgency }) => urgency === "page"))
    rulings.push({ expected: "one page", ...decideOnce(alerts, trial, policy) });
  return conclude({ trial, alerts }, [...untouched(trial), ...rulings, ...secretRulings(trial), ...failedRules(trial)]);
}

function nameOf(expectation: Expectation): string {
  switch (expectation.kind) {
    case "told":
      return [expectation.urgency, expectation.owner, expectation.alert ?? []].flat().join(" ");
    case "quiet":
      return expectation.owner ? `quiet ${expectation.owner}` : "quiet";
    case "status":
      return "status";
    case "outcome":
      return `outcome ${expectation.outcome}`;
    case "verdict":
      return `verdict ${expectation.verdict}`;
    case "panel":
      return `panel ${expectation.title}`;
  }
}

function untouched({ plan, seen }: Trial): Ruling[] {
  return plan.disturbances
    .filter((_, i) => !seen.touched[i])
    .map(({ kind, name, place }) => ({
      expected: `${kind} ${name}`,
      place,
      ...failure("untouched", `the ${kind} ${name} touched nothing, so this run tests nothing`),
    }));
}

function failedRules(trial: Trial): Ruling[] {
  const first = trial.timeline.failures.find(({ rule }) => !trial.outOfScope.has(rule));
  if (!first) return [];
  const message = `a rule failed to evaluate ${when(first.at, trial)}: ${first.message}`;
  return [{ expected: "rules evaluate", ...failure("error", message) }];
}

export function conclude({ trial, alerts }: Pick<Judgement, "trial" | "alerts">, rulings: Ruling[]): Judgement {
  const brokenLink = LINKS.find((link) => rulings.some((ruling) => ruling.brokenLink === link));
  return { trial, alerts, rulings, brokenLink, status: worstStatus(rulings.map(({ status }) => status)) };
}

/** Of one plan's trials, the one with the worst status, then the earliest broken link, then the slowest word. */
export function worstOf(judgements: Judgement[]): Judgement {
  const rank = ({ status, brokenLink, rulings }: Judgement): number[] => [
    STATUSES.indexOf(status),
    LINKS.indexOf(brokenLink ?? "wire"),
    -rulings.filter((ruling) => ruling.status === "fail").length,
    -rulings.reduce((sum, { expectation, after }) => sum + (expectation?.kind === "told" ? (after ?? Infinity) : 0), 0),
  ];
  return judgements.reduce((worst, next) => {
    const [a, b] = [rank(worst), rank(next)];
    const differs = a.findIndex((value, i) => value !== b[i]);
    return differs >= 0 && b[differs]! < a[differs]! ? next : worst;
  });
}

/** A page must arrive at every time of the week. A ticket may wait for working hours, so one time is enough. */
export function worstOfWeek(judgements: Judgement[]): Judgement {
  const all = judgements.flatMap(({ rulings, trial }) => rulings.map((ruling) => ({ ruling, period: trial.period })));
  const excused = (ruling: Ruling): Ruling => {
    const { expectation } = ruling;
    if (expectation?.kind !== "told" || expectation.urgency !== "ticket") return ruling;
    const same = all.filter((other) => other.ruling.expectation === expectation);
    const met = same.find((other) => other.ruling.status === "pass")?.ruling;
    const missed = same.find((other) => other.ruling.status !== "pass");
    return met && missed ? { ...met, message: `${met.message}, but not on ${missed.period}` } : ruling;
  };
  return worstOf(judgements.map((one) => conclude(one, one.rulings.map(excused))));
}
