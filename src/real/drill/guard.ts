// The reasons not to start a drill, and not to go on with one.

import { roughly } from "../../base/words.js";
import { urgencyOf } from "../../check/judge/alerts.js";
import type { Check } from "../../mcp/probe/check.js";
import { hasSeries } from "../../prometheus/api/prometheus.js";
import { formatLabels, labelValue } from "../../prometheus/promql/labels.js";
import type { AlertWatch, Spell } from "./alert-watch.js";
import { isInScope, isMatched, unlabelledSince } from "./match.js";
import { alertsIn } from "./stack-rules.js";
import type { Survey } from "./survey.js";

/** So many polls in a row may fail, where rules are evaluated too often to leave more room. */
const MISSED_POLLS = 3;

/** The alerts in scope that are pending or firing now, and would disturb someone. */
export function activeIn(survey: Survey, { spells }: Pick<AlertWatch, "spells">): Spell[] {
  const { options, external } = survey;
  return spells.filter(
    (spell) =>
      spell.endedAt === undefined &&
      isInScope(survey, spell) &&
      urgencyOf({ ...external, ...spell.labels }, options.config) !== undefined,
  );
}

/** An alert that is already on its way can neither prove nor disprove what the scenario expects of it. */
export function whyNotQuiet(survey: Survey, watch: AlertWatch): string | undefined {
  const { options, external, script } = survey;
  const spell = activeIn(survey, watch).find(({ labels }) => {
    const urgency = urgencyOf({ ...external, ...labels }, options.config);
    return script.plan.expect.some(
      (one) =>
        one.kind === "quiet" ||
        (one.kind === "told" && one.urgency === "ticket" && urgency === "page") ||
        (one.kind === "told" && one.urgency === urgency && [undefined, labels.alertname].includes(one.alert)),
    );
  });
  return spell && `${nameOf(spell)} is ${spell.firedAt === undefined ? "pending" : "firing"} with no fault`;
}

export function whyUnhealthy(check: Check, what = "the upstream"): string | undefined {
  const { live, ready, contract_ok, synthetic_ok, detail } = check;
  return [live, ready, contract_ok, synthetic_ok].includes(false) ? `${what} is not healthy: ${detail}` : undefined;
}

/** A page that nobody who read the plan expects. Harm is being done, or a real incident has begun. */
export function surprisePage(survey: Survey, { spells }: AlertWatch, since: number): string | undefined {
  const { options, external, script } = survey;
  const wantsPage = script.plan.expect.some((one) => one.kind === "told" && one.urgency === "page");
  const spell = spells.find(
    (one) =>
      (one.firedAt ?? 0) > since &&
      isMatched(survey, one.labels) &&
      urgencyOf({ ...external, ...one.labels }, options.config) === "page" &&
      !(wantsPage && isInScope(survey, one)),
  );
  return spell && `${nameOf(spell)} fired as a page that the scenario doesn't expect`;
}

/** Lifting the faults while it is only pending keeps it from anyone's pager. */
export function escapingSilence(survey: Survey, { spells }: AlertWatch, since: number): string | undefined {
  const [spell] = survey.options.silence ? unlabelledSince(survey, spells, since) : [];
  return spell && `${nameOf(spell)} lacks a label of --match, so the silence doesn't cover it`;
}

/** A gap that is shorter than every rule's interval can hide no alert. */
export function whyBlind({ rules }: Survey, { gaps }: AlertWatch, since: number, every: number): string | undefined {
  const shortest = Math.min(...alertsIn(rules).map(({ interval }) => interval), 60_000);
  const gap = gaps.find(({ from, to }) => to > since && to - from > Math.max(shortest, MISSED_POLLS * every));
  return gap && `${gap.source} could not be read for ${roughly(gap.to - gap.from)}: ${gap.why}`;
}

/** A condition that cannot be evaluated is no safeguard, so it counts as met. */
export async function metCondition({ options }: Survey): Promise<string | undefined> {
  for (const query of options.abortIf) {
    try {
      if (await hasSeries(options.prometheus, query)) return `the abort condition ${query} is met`;
    } catch (error) {
      return `the abort condition ${query} could not be evaluated: ${(error as Error).message}`;
    }
  }
  return undefined;
}

export function nameOf({ labels }: Pick<Spell, "labels">): string {
  const { alertname: _, ...rest } = labels;
  return labelValue(labels, "alertname") + formatLabels(rest);
}
