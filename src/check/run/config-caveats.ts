// What a team's own files leave broken, unsure or only guessed. It is the same for every run.

import { memo } from "../../base/memo.js";
import { UP } from "../../model/metrics/family.js";
import { canBeMade } from "../../model/metrics/scope.js";
import { descendants } from "../../prometheus/promql/ast.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import type { Guess } from "../../setup/config/guess.js";
import type { Plan } from "../../setup/scenario/plan.js";
import type { Caveat, CaveatReason } from "../judge/caveat.js";
import type { RuleInput } from "../rules/input.js";
import { isAbsentCall } from "../rules/selectors.js";
import { rulesFor } from "./candidates.js";
import type { Monitoring } from "./monitoring.js";
import { otherServerCaveats } from "./other-server-caveats.js";
import { quietCaveats } from "./rule-caveats.js";

export const configCaveats = memo(
  (monitoring: Monitoring): Caveat[] => [
    ...monitoring.stackProblems.flatMap(stackCaveats),
    ...guessCaveats(monitoring),
    ...otherServerCaveats(monitoring),
  ],
  new WeakMap(),
);

export function stackCaveats(problem: StackProblem): Caveat[] {
  const { link, isCertain, rules, receivers } = problem;
  const reason = { kind: "stack", problem } as const;
  const onAlerts: Caveat = { about: isCertain ? "broken" : "alert", reason, rules, receivers };
  if (problem.mayAlert) return [onAlerts, { about: "quiet", reason }, { about: "silence", reason }];
  const mayBeDeaf = !isCertain && !rules && (link === "evidence" || link === "rule");
  return mayBeDeaf ? [onAlerts, { about: "quiet", reason }] : [onAlerts];
}

function guessCaveats({ config, scope }: Monitoring): Caveat[] {
  return config.guesses.flatMap((guess): Caveat[] => {
    const reason = { kind: "guess", guess } as const;
    // A guessed rate is tried, at a tenth of it.
    if (guess.about === "traffic") return [];
    // The job decides intervals and relabelling, and any other label of the target may decide a route.
    const hasMoreThanJob = Object.keys(config.metrics.target).some((label) => label !== "job");
    if (guess.about === "job" || guess.about === "left_out" || (guess.about === "target" && hasMoreThanJob))
      return guessedEverything(reason);
    const rules = scope.alerts.filter(({ index }) => scope.inputs[index]!.some((input) => restsOn(input, guess)));
    return [
      { about: "alert", rules: rules.map(({ index }) => index), reason },
      ...rules.flatMap((rule) => quietCaveats(rule, reason, config)),
    ];
  });
}

export function guessedEverything(reason: CaveatReason): Caveat[] {
  return [
    { about: "alert", reason },
    { about: "quiet", reason },
  ];
}

function restsOn({ kind, families, selector, rule }: RuleInput, guess: Guess): boolean {
  if (guess.about === "target") {
    const asksForAbsence = descendants(rule.expr).some(isAbsentCall);
    return families.includes(UP) || asksForAbsence || selector.matchers.some(({ name }) => name === "job");
  }
  return "family" in guess ? families.some(({ name }) => name === guess.family) : kind === "platform";
}

/** A label that only a rule mentions is a guess, not an absence, so that rule's silence proves nothing. */
export function guessedLabelCaveats({ expect }: Plan, monitoring: Monitoring): Caveat[] {
  const guessed = guessedLabels(monitoring);
  return expect.flatMap((told, expectation) => {
    const [rule] = told.kind === "told" ? rulesFor(told, [...guessed.keys()], monitoring.config) : [];
    return rule ? { about: "silence", expectation, reason: { kind: "guess", guess: guessed.get(rule)! } } : [];
  });
}

const guessedLabels = memo(({ config, scope }: Monitoring): Map<Rule, Guess> => {
  const unsampled = config.guesses.filter(
    ({ about }) => about === "unborn" || (about === "family" && !config.metrics.sample),
  );
  const asksForMore = (input: RuleInput, guess: Guess): boolean =>
    restsOn(input, guess) && !canBeMade(config, input.selector.matchers);
  return new Map(
    scope.alerts.flatMap((rule) => {
      const guess = unsampled.find((one) => scope.inputs[rule.index]!.some((input) => asksForMore(input, one)));
      return guess ? [[rule, guess] as const] : [];
    }),
  );
}, new WeakMap());
