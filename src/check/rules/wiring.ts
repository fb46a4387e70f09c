// Where what is tested differs from what is written, though nothing is stopped.
import { formatPlace } from "../../base/problem.js";
import { isForVmalert } from "../../prometheus/rules/read-group.js";
import type { RuleSet } from "../../prometheus/rules/rule-set.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import type { Config } from "../../setup/config/config.js";
import type { WiringProblem } from "./problem.js";

export function wiringProblems({ groups }: RuleSet, config: Config, stackProblems: StackProblem[]): WiringProblem[] {
  const vmalert = groups.find(isForVmalert);
  const unevaluated = groups
    .flatMap((group) => group.unevaluated)
    .filter(({ reason }) => !stackProblems.some(({ problem }) => formatPlace(problem) === formatPlace(reason)));
  return [
    ...(vmalert ? [{ kind: "vmalert", place: vmalert.node.placeOf() } as const] : []),
    ...unevaluated.map(
      ({ name, reason: { message, next: _, ...place } }): WiringProblem => ({
        kind: "unevaluated",
        place,
        name,
        reason: message,
      }),
    ),
    ...shorterIntervals(config),
  ];
}

function shorterIntervals({ stack, intervals, placeOf }: Config): WiringProblem[] {
  return (["scrape", "evaluation"] as const).flatMap((setting) => {
    const [real, interval = real] = [intervals[setting], stack.intervals[setting]];
    return real > interval
      ? { kind: "shorter_interval", place: placeOf(["intervals", setting]), setting, interval, real }
      : [];
  });
}
