// A run that meets a failure which calibration never caused proves nothing of the rules that would count it.

import { unusualKinds } from "../../model/metrics/hidden.js";
import { canBeMade } from "../../model/metrics/scope.js";
import { untriedAmong } from "../../model/metrics/untried.js";
import { memo } from "../../prometheus/promql/memo.js";
import type { Caveat } from "../judge/caveat.js";
import type { RuleInput } from "../rules/scope.js";
import { rulesFor } from "./candidates.js";
import type { Monitoring } from "./monitoring.js";
import type { RecordedRun } from "./recorded-run.js";
import { quietCaveats } from "./rule-caveats.js";

const kindsOf = memo(({ recording, healthy }: RecordedRun) => unusualKinds(recording, healthy), new WeakMap());

export function untriedCaveats(run: RecordedRun, { config, scope }: Monitoring): Caveat[] {
  return config.metrics.families.flatMap(({ name, source, untried }): Caveat[] => {
    const failure = untried && untriedAmong(untried, source, kindsOf(run));
    if (!failure) return [];
    const reason = {
      kind: "untried",
      family: name,
      failure,
      place: config.placeOf(["metrics", name, "untried"]),
    } as const;
    // A family that counts one status counts the others. What is unknown of a 5xx is only its labels.
    const turnsOnIt = ({ families, selector }: RuleInput): boolean =>
      families.some((one) => one.name === name) && (failure !== "5xx" || !canBeMade(config, selector.matchers));
    const rules = scope.alerts.filter(({ index }) => scope.inputs[index]!.some(turnsOnIt));
    const silences = run.plan.expect.flatMap((told, expectation): Caveat[] =>
      told.kind === "told" && rulesFor(told, rules, config).length > 0
        ? [{ about: "silence", expectation, reason }]
        : [],
    );
    return [
      { about: "alert", rules: rules.map(({ index }) => index), reason },
      ...rules.flatMap((rule) => quietCaveats(rule, reason, config)),
      ...silences,
    ];
  });
}
