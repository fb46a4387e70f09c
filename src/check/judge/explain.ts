// For a ruling that didn't pass: the lines of the user's files that are to blame.

import { type Family, UP } from "../../model/metrics/family.js";
import { descendants, isRange } from "../../prometheus/promql/ast.js";
import { formatLabels } from "../../prometheus/promql/labels.js";
import type { RoutingConfig } from "../../prometheus/routing/config.js";
import { explainLoss } from "../../prometheus/routing/explain.js";
import { receiversOf, routesOf } from "../../prometheus/routing/tree.js";
import { fixedLabels } from "../../prometheus/rules/dependencies.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import type { Told, Urgency } from "../../setup/scenario/plan.js";
import { nativeProblem } from "../rules/native.js";
import { describeUrgency, onsetOf, URGENCIES, when } from "./alerts.js";
import type { Judgement } from "./judge.js";
import type { Detail } from "./result.js";
import { type Fired, listed, type Ruling, roughly } from "./ruling.js";
import type { Doubt, Policy, Silence, Trial } from "./trial.js";
import { placeInExpr, type Stretch, type Workings, whySilent } from "./why-silent.js";

export interface Inquiry extends Workings {
  policy: Policy;
  routing: RoutingConfig | undefined;
  /** The families whose series differ from the twin's. */
  changed(): Family[];
}

/** How many silent rules are looked into, and how many of those are explained. */
const EXAMINED = 8;
const EXPLAINED = 3;

export function explainRuling(ruling: Ruling, judgement: Judgement, inquiry: Inquiry): Detail[] {
  const { trial } = judgement;
  const [episode] = ruling.episodes ?? [];
  const told = ruling.expectation?.kind === "told" ? ruling.expectation : undefined;
  if (ruling.cause === "error") return explainErrors(trial, inquiry);
  if (ruling.expectation?.kind === "panel") {
    return [{ ...trial.panels?.get(ruling.expectation.title)?.place, message: "this is what the panel draws" }];
  }
  if (ruling.doubt) return [ruling.doubt];
  if (!episode) return told ? explainNever(told, ruling, judgement, inquiry) : [];
  const rule = inquiry.ruleSet.rules[episode.rule]!;
  switch (ruling.cause) {
    case "late":
      return explainLate(rule, episode, told!, trial, inquiry);
    case "uncaused":
    case "noise": {
      const message = `${rule.name}: this was true ${when(episode.pendingAt, trial)}, for ${formatLabels(episode.labels)}`;
      return [{ ...placeInExpr(rule), message }];
    }
    case "repeated": {
      const isAgain = episode.rule === ruling.episodes![1]!.rule;
      const next = isAgain
        ? "Bridge its gaps with `keep_firing_for`, and keep labels that change out of it."
        : "Have one of the two inhibit the other. The one that inhibits must fire first, and last as long.";
      return [
        { ...rule.node.placeOf(["alert"]), message: `${rule.name} fired with ${formatLabels(episode.labels)}`, next },
      ];
    }
    case "unresolved":
      return [explainLingering(rule)];
    case "incomplete":
      return [
        {
          ...rule.node.placeOf(["annotations"]),
          message: `${rule.name} has ${listed(Object.keys({ ...episode.labels, ...episode.annotations }), Infinity)}`,
        },
      ];
    case "stray":
      return routesOf(inquiry.routing!, episode.labels)
        .filter(({ receiver }) => receiver === ruling.receiver)
        .map((route) => ({
          ...route.placeOf("receiver"),
          message: `this route takes ${formatLabels(episode.labels)}`,
        }));
    default: {
      if (episode.droppedBy) {
        const message = `this step of alert_relabel_configs drops ${formatLabels(episode.labels)}`;
        return [{ ...episode.droppedBy, message, next: "Narrow it, so that it lets this alert through." }];
      }
      const { episodes } = trial.timeline;
      const deadline = onsetOf(trial) + told!.within;
      return explainLoss(inquiry.routing!, episodes, episodes.indexOf(episode), ruling.receiver!, deadline).map(
        ({ place, message, hint }) => ({ ...place, message, next: hint }),
      );
    }
  }
}

/** The rules of which we can't tell whether they fire. */
export function doubtsOf(inquiry: Pick<Inquiry, "ruleSet" | "scope" | "policy">): Doubt[] {
  return [...inquiry.scope.needNative].flatMap(([rule, read]) =>
    URGENCIES.filter((urgency) => mayHave(rule, urgency, inquiry.policy)).map((urgency) => ({
      alert: rule.name,
      urgency,
      detail: nativeProblem(rule, read),
    })),
  );
}

/** Why no alert fired, as far as that changes the ruling. */
export function silenceOf(told: Told, trial: Trial, inquiry: Inquiry): Silence {
  const isMissing = (kind: string | undefined): boolean => kind === "foreign" || kind === "unmodelled";
  const starved = rulesFor(told, inquiry).flatMap((rule) => {
    const inputs = inquiry.scope.inputs[rule.index]!;
    if (!inputs.some(({ kind }) => isMissing(kind))) return [];
    const input = inquiry.scope.outOfScope.has(rule.index)
      ? inputs.find(({ kind }) => kind === "unmodelled")
      : whySilent(rule, stretchOf(told, trial), inquiry).input;
    return input && isMissing(input.kind) ? { rule, input } : [];
  });
  // A metric of ours that we can't make may well have changed.
  const unchanged = inquiry.changed().length === 0 && !starved.some(({ input }) => input.kind === "unmodelled");
  if (!starved[0]) return { unchanged };
  const { rule, input } = starved[0];
  const needed = input.rule.text.slice(input.selector.from, input.selector.to);
  const why = input.kind === "foreign" ? "which is not of our target" : "which `metrics` doesn't declare";
  return {
    unchanged,
    unknowable: `${rule.name} might have fired, but it needs ${needed}, ${why}`,
    starved: rule.index,
  };
}

function stretchOf(told: Told, trial: Trial): Stretch {
  const { start, plan } = trial;
  const to = Math.min(plan.duration, Math.max(plan.onset + told.within, plan.lifted ?? Infinity));
  return { from: onsetOf(trial), to: start + to, when: (time) => when(time, trial) };
}

/** The alerting rules that could meet this expectation, in scope or not. */
export function rulesFor(told: Told, { ruleSet, policy }: Pick<Inquiry, "ruleSet" | "policy">): Rule[] {
  return ruleSet.rules.filter(
    (rule) => rule.kind === "alert" && (told.alert ?? rule.name) === rule.name && mayHave(rule, told.urgency, policy),
  );
}

function mayHave(rule: Rule, urgency: Urgency, policy: Policy): boolean {
  const fixed = fixedLabels(rule);
  return Object.entries(policy[urgency].labels).every(([name, values]) =>
    Object.hasOwn(fixed, name) ? values.includes(fixed[name]!) : Object.hasOwn(rule.labels, name),
  );
}

function explainNever(told: Told, ruling: Ruling, { trial, alerts }: Judgement, inquiry: Inquiry): Detail[] {
  const { ruleSet, scope, policy } = inquiry;
  const starved = trial.silences?.get(trial.plan.expect.indexOf(ruling.expectation!))?.starved;
  if (ruling.status === "unknown" && starved !== undefined) {
    const input = scope.inputs[starved]!.find(({ kind }) => kind === "foreign" || kind === "unmodelled")!;
    const next = `If it tells of this server, declare it under \`metrics\` in firedrill.yaml.${input.kind === "unmodelled" ? " If no fault moves it, list it under `unrelated`." : ""}`;
    return [{ ...placeInExpr(input.rule, input.selector), message: "no series of this exists here", next }];
  }
  const meaning = `a ${told.urgency} is an alert whose ${describeUrgency(told.urgency, policy)}`;
  const nearMiss = alerts.find(({ episode, alsoFired }) => !alsoFired && (told.alert ?? episode.name) === episode.name);
  const details: Detail[] = [];
  if (nearMiss) {
    const { episode, urgency } = nearMiss;
    const [label = ""] = Object.keys(policy[told.urgency].labels);
    const fired = `${episode.name} fired ${when(episode.firedAt, trial)}`;
    details.push({
      ...ruleSet.rules[episode.rule]!.node.placeOf(["labels", label]),
      message: urgency === told.urgency ? `${fired}, with ${formatLabels(episode.labels)}` : `${fired}, but ${meaning}`,
      next: urgency ? undefined : `If your labels differ, set ${told.urgency}.labels in firedrill.yaml.`,
    });
  }
  const rules = rulesFor(told, inquiry);
  const inScope = rules.filter(({ index }) => !scope.outOfScope.has(index));
  if (rules.length === 0 && !nearMiss)
    return [{ message: `no rule could ${told.urgency === "page" ? "page" : "open a ticket"}: ${meaning}` }];
  if (inScope.length === 0 && rules[0]) {
    details.push({
      ...placeInExpr(rules[0]),
      message: `${listed(rules.map(({ name }) => name))} ${rules.length > 1 ? "read" : "reads"} no metric of our target`,
      next: "Name your own metrics and job under `metrics` and `target` in firedrill.yaml; `init` drafts both.",
    });
  }
  const silent = inScope.filter(({ index }) => !alerts.some(({ episode }) => episode.rule === index));
  const blames = suspects(silent, ruling, trial, inquiry).map((rule) =>
    whySilent(rule, stretchOf(told, trial), inquiry),
  );
  const nearest = blames.sort((a, b) => a.distance - b.distance).slice(0, EXPLAINED);
  return [...details, ...nearest.flatMap((blame) => blame.details)];
}

/** The rules that the fault may have stirred, the likeliest first. If it left all their inputs alone, one will do. */
function suspects(rules: Rule[], { receiver }: Ruling, trial: Trial, inquiry: Inquiry): Rule[] {
  const { scope, routing } = inquiry;
  const scored = rules.map((rule) => {
    const inputs = scope.inputs[rule.index]!;
    const families = inputs.flatMap((input) => input.families);
    const isStirred = inputs.some(({ typo }) => typo) || families.some((family) => inquiry.changed().includes(family));
    const signs = [
      trial.timeline.episodes.some((episode) => episode.rule === rule.index && episode.pendingAt >= onsetOf(trial)),
      isStirred,
      routing !== undefined && receiversOf(routing, fixedLabels(rule)).includes(receiver!),
      families.some((family) => family !== UP),
    ];
    return { rule, isStirred: isStirred || signs[0], score: signs.reduce((sum, sign) => sum * 2 + Number(sign), 0) };
  });
  scored.sort((a, b) => b.score - a.score);
  return scored.filter(({ isStirred }, i) => i === 0 || (isStirred && i < EXAMINED)).map(({ rule }) => rule);
}

function explainLate(rule: Rule, episode: Fired, told: Told, trial: Trial, inquiry: Inquiry): Detail[] {
  const deadline = onsetOf(trial) + told.within;
  const became = `its expression became true ${when(episode.pendingAt, trial)}`;
  if (episode.pendingAt <= deadline) {
    const message = `${rule.name}: ${became}, and then \`for\` held it for ${roughly(episode.firedAt - episode.pendingAt)}`;
    return [
      {
        ...rule.node.placeOf(["for"]),
        message,
        next: `Shorten \`for\` by ${roughly(episode.firedAt - deadline)} or more.`,
      },
    ];
  }
  const { details } = whySilent(rule, { ...stretchOf(told, trial), to: deadline }, inquiry);
  return details.map((detail) => ({ ...detail, message: `until the deadline, ${detail.message}` }));
}

function explainLingering(rule: Rule): Detail {
  if (rule.keepFiringFor > 0) {
    return {
      ...rule.node.placeOf(["keep_firing_for"]),
      message: `this keeps it firing for ${roughly(rule.keepFiringFor)} more`,
    };
  }
  const [widest] = descendants(rule.expr)
    .filter(isRange)
    .sort((a, b) => b.range - a.range);
  if (!widest) return { ...placeInExpr(rule), message: `${rule.name}: this stayed true after the fault ended` };
  return {
    ...placeInExpr(rule, widest),
    message: `${rule.name}: this window remembers the fault for ${roughly(widest.range)}`,
    next: "Join it with `and` to the same test over a short window.",
  };
}

function explainErrors({ timeline, outOfScope }: Trial, { ruleSet }: Inquiry): Detail[] {
  return timeline.failures
    .filter(({ rule }) => !outOfScope.has(rule))
    .map(({ rule }) => ruleSet.rules[rule]!)
    .map((rule) => ({
      ...placeInExpr(rule),
      message: `while this fails, ${rule.name} ${rule.kind === "alert" ? "cannot fire" : "records nothing"}`,
    }));
}
