// The judge's rulings on a drill, held to what the drill could really observe.
import { onsetOf } from "../../check/judge/alerts.js";
import { conclude, type Judgement, judge } from "../../check/judge/judge.js";
import { type Cause, failure, listed, type Ruling, roughly } from "../../check/judge/ruling.js";
import { seenFrom } from "../../check/judge/seen.js";
import type { Trial } from "../../check/judge/trial.js";
import type { Statuses } from "../../mcp/probe/check.js";
import type { Told } from "../../setup/scenario/plan.js";
import type { Heard } from "../stack/pager.js";
import { whyDeliveryIsUnseen, whySilenceIsNoProof, whyUnobservable } from "./blind-spots.js";
import { dueMessages } from "./due.js";
import type { Evidence } from "./evidence.js";
import { nameOf } from "./guard.js";
import { isMatched, unlabelledSince } from "./match.js";
import { observedTimeline } from "./observed-timeline.js";
import { alertsIn } from "./stack-rules.js";
import type { Survey } from "./survey.js";

const SILENT: (Cause | undefined)[] = ["never", "late", "uncaused"];

export function verdictOn(survey: Survey, evidence: Evidence): Judgement {
  const { config } = survey.options;
  const heardOnly = judge(trialOf(survey, evidence, []), config);
  const withDue = judge(trialOf(survey, evidence, dueMessages(survey, evidence)), config);
  const rulings = withDue.rulings.map((ruling, i): Ruling => {
    const { expectation, expected } = ruling;
    if (expectation?.kind === "told") {
      const heard = heardOnly.rulings[i]!;
      const wasHeard = heard.status === "pass" && heardOnly.trial.routed;
      return checked(wasHeard ? heard : unheard(ruling, expectation, survey, evidence), evidence);
    }
    const isQuiet = expectation?.kind === "quiet" || expected === "no page";
    if (!isQuiet) return observed(ruling, withDue.trial, survey, evidence);
    if (ruling.status === "fail") return ruling;
    const why = evidence.aborted
      ? "the drill was cut short"
      : (whyUnwitnessed(evidence) ??
        whyUnattributed(ruling, survey, evidence) ??
        whyUnevaluated(survey, evidence) ??
        whySilenceIsNoProof(survey));
    return why ? unknown(ruling, `${ruling.message}, but ${why}`) : ruling;
  });
  if (evidence.aborted)
    rulings.unshift({ expected: "drill completes", status: "unknown", message: `aborted: ${evidence.aborted}` });
  // A report lists only the messages that were seen to arrive.
  return conclude(heardOnly, rulings);
}

function trialOf(survey: Survey, evidence: Evidence, due: Heard[]): Trial {
  const { script, rules, external, routing, options } = survey;
  const { start, end, watch, heard } = evidence;
  const duration = end - start;
  const plan = {
    ...script.plan,
    duration,
    lifted: script.plan.lifted && Math.min(script.plan.lifted, duration),
    disturbances: script.plan.disturbances.map((one) => ({ ...one, until: Math.min(one.until!, duration) })),
  };
  const spells = watch.spells
    .filter(({ labels }) => isMatched(survey, labels))
    .map((spell) => ({ ...spell, labels: { ...external, ...spell.labels } }));
  const observed = { spells, failures: watch.failures };
  const timeline = observedTimeline(observed, heard, rules);
  const isNews = (one: (typeof timeline.notifications)[number]): boolean =>
    !timeline.notifications.some(({ episode, receiver }) => episode === one.episode && receiver === one.receiver);
  timeline.notifications.push(...observedTimeline(observed, due, rules).notifications.filter(isNews));
  return {
    plan,
    start,
    seen: seenFrom(evidence, evidence.outcomes, plan),
    timeline,
    twin: [],
    routed: routing !== undefined && options.upTo !== "rule",
    outOfScope: new Set(rules.flatMap(({ inScope }, index) => (inScope ? [] : index))),
  };
}

/** The ruling on a message that was not seen to arrive in time. A pass here rests on when it was due. */
function unheard(ruling: Ruling, told: Told, survey: Survey, evidence: Evidence): Ruling {
  const { status, cause, receiver, episodes, after } = ruling;
  if (SILENT.includes(cause)) {
    const why = whySilenceIsNoProof(survey, told) ?? whyUnevaluated(survey, evidence);
    return why ? unknown(ruling, `${ruling.message}, but ${why}`) : ruling;
  }
  if (status !== "pass") return ruling;
  const message = ruling.message.replace(" reached ", " was due at ");
  const unseen = whyDeliveryIsUnseen(survey, told);
  if (unseen) return unknown(ruling, `${message}, but ${unseen}`);
  if (survey.options.upTo !== "receiver") return { ...ruling, message };
  const due = `${episodes![0]!.name} was due at ${receiver} after ${roughly(after!)}`;
  return { ...ruling, ...failure("undelivered", `${due}, but its webhook brought nothing`), after: undefined };
}

/** What is left of a ruling on someone being told, once the drill's own limits are counted. */
function checked(ruling: Ruling, evidence: Evidence): Ruling {
  const unwitnessed = whyUnwitnessed(evidence);
  if (evidence.aborted && ruling.status !== "pass") return unknown(ruling, "the drill was cut short");
  return unwitnessed ? unknown(ruling, `${unwitnessed}, so no alert can be put down to it`) : ruling;
}

/** A ruling on the wire, the probe or the rules' health. */
function observed(ruling: Ruling, trial: Trial, survey: Survey, evidence: Evidence): Ruling {
  const { expectation, status, cause } = ruling;
  if (status === "pass" || cause === "error") return ruling;
  if (evidence.aborted) return unknown(ruling, "the drill was cut short");
  if (!expectation) return ruling;
  if (expectation.kind !== "status") {
    const why = whyUnobservable(survey, expectation) ?? `${ruling.message}; a drill sees only its own requests`;
    return unknown(ruling, why);
  }
  const { statuses } = trial.seen;
  const wrong = Object.entries(expectation.status).filter(([name, is]) => statuses[name as keyof Statuses] !== is);
  const excuses = wrong.map(
    ([name]) =>
      whyUnobservable(survey, expectation, [name]) ??
      (statuses[name as keyof Statuses] === null ? "no check was made during the fault" : undefined),
  );
  return excuses.includes(undefined) ? ruling : unknown(ruling, `${ruling.message}; ${listed(excuses as string[])}`);
}

function whyUnwitnessed({ unwitnessed }: Evidence): string | undefined {
  return unwitnessed.length > 0 ? `${listed(unwitnessed)} met no traffic but the drill's own` : undefined;
}

/** A rule that wasn't evaluated since the fault began, and until the end, has not had its chance to fire. */
function whyUnevaluated({ rules, script }: Survey, { watch, start }: Evidence): string | undefined {
  const stalled = alertsIn(rules).filter((rule) => !watch.isEvaluated(rule, start + script.plan.onset));
  return stalled.length > 0 ? `${listed(stalled.map(({ name }) => name))} was not evaluated throughout` : undefined;
}

/** Someone may have been told, and the drill can't tell whether it was by its doing, or who. */
function whyUnattributed({ status }: Ruling, survey: Survey, { watch, start }: Evidence): string | undefined {
  const spell = unlabelledSince(survey, watch.spells, start).find(({ firedAt }) => firedAt !== undefined);
  if (spell) return `${nameOf(spell)} fired, which lacks a label of --match`;
  const isUnrouted = status === "untested" && !survey.routing && survey.options.upTo !== "rule";
  return isUnrouted ? "--alertmanager would show it" : undefined;
}

function unknown(ruling: Ruling, message: string): Ruling {
  return { ...ruling, status: "unknown", message, brokenLink: undefined, cause: undefined, after: undefined };
}

/** Whether going on could change nothing: every fault has lifted, the alerts are over, and nobody is still owed word. */
export function isDecided({ trial, rulings }: Judgement): boolean {
  const end = trial.start + trial.plan.duration;
  return rulings.every(({ expectation, expected, status, cause }) => {
    if (expectation?.kind === "quiet" || expected === "no page") return status === "fail";
    if (expectation?.kind !== "told") return true;
    return status === "pass" || (cause !== "unresolved" && end > onsetOf(trial) + expectation.within);
  });
}
