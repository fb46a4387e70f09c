// The drills take it that Prometheus loads the rules, at these intervals, and sends their alerts on. Does it?
import { basename } from "node:path";
import { formatDuration } from "../../base/duration.js";
import type { Problem } from "../../base/problem.js";
import { items, text } from "../../prometheus/files/fields.js";
import type { RuleSet } from "../../prometheus/rules/rule-set.js";
import type { Config } from "../../setup/config/config.js";
import { globRegex } from "../../setup/config/metrics.js";
import { readPrometheus } from "../../setup/config/prometheus.js";

export function wiringFlaws(config: Config, ruleSet: RuleSet): Problem[] {
  return config.prometheus ? [...unloaded(config, ruleSet), ...hurried(config)] : [];
}

/** With no `rule_files`, another program evaluates the rules, and has its own Alertmanagers. */
function unloaded({ prometheus, alertmanager, usesReferenceRules }: Config, { sources }: RuleSet): Problem[] {
  const { document } = readPrometheus(prometheus!.file);
  // Folders differ between a repository and a container, and an operator names the files that it unwraps.
  const patterns = items(document.at("rule_files")).map((entry) => globRegex(basename(text(entry))));
  if (patterns.length === 0 || usesReferenceRules) return [];
  const place = document.placeOf(["rule_files"]);
  const problems = sources
    .filter(({ file, text }) => file !== "<stdin>" && !/^kind:/m.test(text))
    .filter(({ file }) => !patterns.some((pattern) => pattern.test(basename(file))))
    .map(({ file }) => ({
      ...place,
      message: `no entry of rule_files matches ${basename(file)}, so Prometheus doesn't load its rules`,
      next: "Add it, unless it is deployed under another name.",
    }));
  if (alertmanager === undefined || items(document.at("alerting", "alertmanagers")).length > 0) return problems;
  const message = "Prometheus evaluates these rules, but has no Alertmanager to send their alerts to";
  return [...problems, { ...place, message, next: "Name it under alerting.alertmanagers." }];
}

function hurried({ prometheus, intervals, placeOf }: Config): Problem[] {
  return (["scrape", "evaluation"] as const).flatMap((name) => {
    const real = prometheus!.intervals[name] ?? 0;
    if (real <= intervals[name]) return [];
    return {
      ...placeOf(["intervals", name]),
      message: `the drills' ${name} interval is ${formatDuration(intervals[name])}, but ${prometheus!.file} has ${formatDuration(real)}`,
      next: "Remove it here, or alerts will seem faster than they are.",
    };
  });
}
