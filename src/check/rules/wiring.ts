// The drills take it that Prometheus loads the rules, at these intervals, and sends their alerts on. Does it?
import { basename } from "node:path";
import { items, text } from "../../prometheus/files/fields.js";
import type { RuleSet } from "../../prometheus/rules/rule-set.js";
import type { Config } from "../../setup/config/config.js";
import { globRegex } from "../../setup/config/glob.js";
import { readPrometheus } from "../../setup/config/prometheus.js";
import type { WiringProblem } from "./problem.js";

export function wiringProblems(ruleSet: RuleSet, config: Config): WiringProblem[] {
  return config.prometheus ? [...unloaded(config, ruleSet), ...shorterIntervals(config)] : [];
}

/** With no `rule_files`, another program evaluates the rules, and has its own Alertmanagers. */
function unloaded({ prometheus, alertmanager, usesReferenceRules }: Config, { sources }: RuleSet): WiringProblem[] {
  const { document } = readPrometheus(prometheus!.file);
  // Folders differ between a repository and a container, and an operator names the files that it unwraps.
  const patterns = items(document.at("rule_files")).map((entry) => globRegex(basename(text(entry))));
  if (patterns.length === 0 || usesReferenceRules) return [];
  const place = document.placeOf(["rule_files"]);
  const problems = sources
    .filter(({ file, text }) => file !== "<stdin>" && !/^kind:/m.test(text))
    .filter(({ file }) => !patterns.some((pattern) => pattern.test(basename(file))))
    .map(({ file }): WiringProblem => ({ kind: "not_loaded", place, file: basename(file) }));
  if (alertmanager === undefined || items(document.at("alerting", "alertmanagers")).length > 0) return problems;
  return [...problems, { kind: "no_alertmanager", place }];
}

function shorterIntervals({ prometheus, intervals, placeOf }: Config): WiringProblem[] {
  return (["scrape", "evaluation"] as const).flatMap((setting) => {
    const [interval, real] = [intervals[setting], prometheus!.intervals[setting] ?? 0];
    if (real <= interval) return [];
    return {
      kind: "shorter_interval",
      place: placeOf(["intervals", setting]),
      setting,
      interval,
      real,
      file: prometheus!.file,
    };
  });
}
