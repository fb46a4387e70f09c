// The edits that may mend one rule.

import { diffArrays } from "diff";
import { isScalar } from "yaml";
import { formatDuration, MINUTE } from "../../base/duration.js";
import { memo } from "../../prometheus/promql/memo.js";
import { parse } from "../../prometheus/promql/parse.js";
import { rulesReadBy } from "../../prometheus/rules/dependencies.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import { URGENCIES } from "../judge/alerts.js";
import { withPatches } from "../mutate/rules.js";
import type { Monitoring } from "../run/monitoring.js";
import type { Edit } from "./edit.js";
import { expressionRepairs } from "./expression-repairs.js";
import { CannotEdit, expected, mapOf, pairOf, type YamlText } from "./yaml-text.js";

const MINUTES = [0, 1, 2, 3, 5, 8, 10, 15, 30, 60];

export function ruleRepairs(rule: Rule, monitoring: Monitoring): Edit[] {
  return [...timerRepairs(rule, monitoring), ...exprRepairs(rule, monitoring), ...labelRepairs(rule, monitoring)];
}

/** Rules may share a name. */
const identityOf = ({ name, group, labels }: Rule): string => JSON.stringify([group.name, name, labels]);

const readersIn = memo(
  ({ ruleSet, scope }: Monitoring) =>
    memo((rule: Rule) =>
      scope.alerts
        .filter((alert) => alert === rule || rulesReadBy(ruleSet, alert).includes(rule))
        .map(({ name }) => name),
    ),
  new WeakMap(),
);

const ownMap = ({ node }: Rule, file: YamlText) => mapOf(file.itemAt(node.placeOf())?.item);

function timerRepairs(rule: Rule, { ruleSet }: Monitoring): Edit[] {
  if (rule.kind !== "alert") return [];
  const timers = [
    ["for", "holdFor"],
    ["keep_firing_for", "keepFiringFor"],
  ] as const;
  return timers.flatMap(([key, field]) => {
    const old = rule[field];
    const isWritten = Boolean(rule.node.at(key).value);
    // Nearest first: the team's own figure had its reasons.
    const values = MINUTES.map((minutes) => minutes * MINUTE)
      .filter((ms) => ms !== old && (key === "for" || ms <= 15 * MINUTE))
      .sort((a, b) => Math.abs(a - old) - Math.abs(b - old));
    return values.map((ms): Edit => {
      const [from, to] = [old, ms].map((one) => `${key}: ${formatDuration(one)}`) as [string, string];
      return {
        does: isWritten
          ? { kind: "replace", target: rule.name, from, to }
          : { kind: "add", target: rule.name, what: to },
        key: `${identityOf(rule)} ${to}`,
        place: () => rule.node.placeOf([isWritten ? key : "alert"]),
        splices: (file) => [
          file.set(
            ownMap(rule, file),
            key,
            formatDuration(ms),
            key === "for" || !pairOf(ownMap(rule, file), "for") ? "expr" : "for",
          ),
        ],
        preview: () => withPatches(ruleSet, new Map([[rule, { [field]: ms }]])),
        alters: { alerts: [rule.name], isRecast: false },
      };
    });
  });
}

interface Part {
  from: number;
  to: number;
  by: string;
}

/** The runs of words that differ. A word that comes or goes takes the one before it along, to have a place. */
function changedParts(old: string, text: string): Part[] {
  const [before, after] = [old, text].map((one) => [...one.matchAll(/\S+/g)]) as [RegExpExecArray[], RegExpExecArray[]];
  const wordsOf = (words: RegExpExecArray[]): string[] => words.map(([word]) => word);
  const parts: Part[] = [];
  const changes = diffArrays(wordsOf(before), wordsOf(after));
  for (let [c, i, j] = [0, 0, 0]; c < changes.length; c++) {
    let [firstOld, firstNew] = [i, j];
    for (; changes[c]?.added || changes[c]?.removed; c++)
      changes[c]!.added ? (j += changes[c]!.count) : (i += changes[c]!.count);
    if (i > firstOld || j > firstNew) {
      if (i === firstOld || j === firstNew) [firstOld, firstNew] = [firstOld - 1, firstNew - 1];
      const last = before[i - 1]!;
      parts.push({
        from: before[firstOld]?.index ?? 0,
        to: last.index + last[0].length,
        by: wordsOf(after.slice(firstNew, j)).join(" "),
      });
    }
    [i, j] = [i + (changes[c]?.count ?? 0), j + (changes[c]?.count ?? 0)];
  }
  return parts;
}

function exprRepairs(rule: Rule, monitoring: Monitoring): Edit[] {
  const { ruleSet } = monitoring;
  const node = rule.node.at("expr");
  return expressionRepairs(rule, monitoring).map(({ text, isRecast }): Edit => {
    return {
      does: { kind: "expression", target: rule.name, from: rule.text, to: text },
      key: `${identityOf(rule)} ${text}`,
      place: () => node.placeIn(changedParts(rule.text, text)[0]?.from),
      splices(file) {
        const { map, pair } = file.entryAt(rule.node.placeOf(["expr"])) ?? {};
        const { type, range } = expected(pair?.value, isScalar);
        const isLong = /[\r\n]/.test(file.text.slice(range![0], range![1]));
        if (type!.startsWith("QUOTE") || !isLong) {
          // Folding it to one line would let a comment swallow the rest.
          if (/#.*\n\s*\S/.test(text)) throw new CannotEdit();
          return [file.replace(pair!.value, text, map!.flow)];
        }
        // Line breaks and indentation are the file's own, so only the characters that differ are replaced.
        return changedParts(rule.text, text).map((part) => ({
          from: file.offsetOf(node.placeIn(part.from, part.from + 1)),
          to: file.offsetOf(node.placeIn(part.to - 1, part.to)) + 1,
          text: part.by,
        }));
      },
      preview: () => withPatches(ruleSet, new Map([[rule, { text, expr: parse(text, ruleSet.major) }]])),
      alters: { alerts: readersIn(monitoring)(rule), isRecast },
    };
  });
}

/** The other urgency, a label that a route asks for, or none that changes with each value. */
function labelRepairs(rule: Rule, monitoring: Monitoring): Edit[] {
  const { config, ruleSet } = monitoring;
  if (rule.kind !== "alert" || !rule.node.at("labels").value) return [];
  const labelsIn = (file: YamlText) => mapOf(file.entryAt(rule.node.placeOf(["labels"]))?.pair.value);
  const about = (what: string) => ({
    key: `${identityOf(rule)} ${what}`,
    place: () => rule.node.placeOf(["labels"]),
    alters: { alerts: [rule.name], isRecast: true },
  });
  const urgent = URGENCIES.flatMap((urgency) =>
    Object.entries(config[urgency].labels).map(
      ([name, values]) =>
        [
          name,
          values.find((value) => ruleSet.rules.some(({ labels }) => labels[name] === value)) ?? values[0]!,
        ] as const,
    ),
  );
  const others = monitoring.routing
    ? monitoring.scope.alerts
        .flatMap(({ labels }) => Object.entries(labels))
        .filter(([, value]) => /^[\w-]+$/.test(value))
    : [];
  const isRouted = ([name]: readonly [string, string]): boolean =>
    JSON.stringify(monitoring.routing!.raw.route).includes(name);
  const settings = new Map(
    [...urgent, ...others.filter(isRouted)]
      .filter(([name, value]) => rule.labels[name] !== value)
      .map((one) => [one.join(": "), one]),
  );
  const set = [...settings].map(
    ([to, [name, value]]): Edit => ({
      ...about(to),
      does:
        name in rule.labels
          ? { kind: "replace", target: rule.name, from: `${name}: ${rule.labels[name]}`, to }
          : { kind: "add", target: rule.name, what: to },
      splices: (file) => [file.set(labelsIn(file), name, value)],
    }),
  );
  const restless = rule.templates.labels
    .filter(([, { varies }]) => varies)
    .map(
      ([name]): Edit => ({
        ...about(name),
        does: { kind: "remove", target: rule.name, what: `${name}: ${rule.labels[name]}` },
        splices: (file) => [file.remove(labelsIn(file), labelsIn(file).items.indexOf(pairOf(labelsIn(file), name)!))],
      }),
    );
  return [...set, ...restless];
}
