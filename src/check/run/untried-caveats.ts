// A run that meets a failure which calibration never caused proves nothing of the rules that would count it.

import { canBeMade } from "../../model/metrics/scope.js";
import { selectsByStatus, sortingLabels } from "../../model/metrics/statuses.js";
import { untriedAmong } from "../../model/metrics/untried.js";
import type { Caveat } from "../judge/caveat.js";
import type { RuleInput } from "../rules/input.js";
import { rulesFor } from "./candidates.js";
import type { Monitoring } from "./monitoring.js";
import type { RecordedRun } from "./recorded-run.js";
import { quietCaveats } from "./rule-caveats.js";
import { unusualKindsOf } from "./symptom.js";

export function untriedCaveats(run: RecordedRun, { config, scope }: Monitoring): Caveat[] {
  return config.metrics.families.flatMap((family): Caveat[] => {
    const { name, source, untried } = family;
    const failure = untried && untriedAmong(untried, source, unusualKindsOf(run));
    if (!failure) return [];
    const reason = {
      kind: "untried",
      family: name,
      failure,
      place: config.placeOf(["metrics", name, "untried"]),
    } as const;
    // A family that counts each status alike counts a 5xx too. What is unknown is only under which labels.
    const isCounted = failure === "5xx" && !selectsByStatus(family);
    const sorting = sortingLabels(family);
    const turnsOnIt = ({ families, selector: { matchers } }: RuleInput): boolean =>
      families.some((one) => one.name === name) &&
      (!isCounted || matchers.some((one) => sorting.includes(one.name)) || !canBeMade(config, matchers));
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
