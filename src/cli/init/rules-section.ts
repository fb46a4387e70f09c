// The `rules` of a new firedrill.yaml: those of the files found that `run` can read.
import type { Problem } from "../../base/problem.js";
import { inspectRules } from "../../prometheus/rules/load.js";
import type { RuleSet } from "../../prometheus/rules/rule-set.js";
import type { MonitoringFiles } from "./discover.js";
import { comment, inline } from "./draft.js";

export interface RulesSection {
  lines: string[];
  ruleSet: RuleSet;
  /** What the chain lacks. Prometheus doesn't start with a broken rule file, so the others earn no pass without it. */
  leftOut: string[];
}

export function rulesSection({ rules, templates }: MonitoringFiles, problems: Problem[]): RulesSection {
  const files = [...rules, ...templates].map((file) => ({ file, ...inspectRules([file], 3) }));
  const sound = files.filter(({ file, problems }) => problems.length === 0 && !templates.includes(file));
  // With no alert left there is nothing to test. The files then stay, and `run` says how to mend or render them.
  const hasAlerts = sound.some(({ ruleSet }) => ruleSet.rules.some(({ kind }) => kind === "alert"));
  const named = hasAlerts ? sound : files;
  const others = files.filter((one) => !named.includes(one));
  problems.push(...others.flatMap((one) => one.problems));
  const paths = named.map(({ file }) => file);
  const { ruleSet } = inspectRules(paths, 3);
  if (named.length === 0) {
    const advice = "No rule files were found. Until you name yours, the reference rules are tested.";
    return { lines: [comment(advice), comment("rules: [alerts/*.yml]")], ruleSet, leftOut: ["your rule files"] };
  }
  const advice = (file: string): string =>
    templates.includes(file) ? "Render its chart with helm template, and add the result." : "It doesn't load.";
  return {
    lines: [
      "rules:",
      ...paths.map((file) => `  - ${inline(file)}`),
      ...others.map(({ file }) => comment(`- ${inline(file)}  # ${advice(file)}`, "  ")),
    ],
    ruleSet,
    leftOut: others.filter(({ ruleSet }) => ruleSet.sources.some(isPlainRuleFile)).map(({ file }) => file),
  };
}

const isPlainRuleFile = ({ text }: { text: string }): boolean => /^(\{\s*)?["']?groups["']?\s*:/m.test(text);
