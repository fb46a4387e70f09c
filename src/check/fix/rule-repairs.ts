// The edits that may mend one rule.

import { diffArrays } from "diff";
import { isAlias, isScalar } from "yaml";
import { formatDuration, MINUTE } from "../../base/duration.js";
import { memo } from "../../base/memo.js";
import { parse } from "../../prometheus/promql/parse.js";
import { rulesReadBy } from "../../prometheus/rules/dependencies.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import { URGENCIES } from "../judge/alerts.js";
import { withPatches } from "../mutate/rules.js";
import type { Monitoring } from "../run/monitoring.js";
import type { Edit } from "./edit.js";
import { expressionRepairs } from "./expression-repairs.js";
import { restated } from "./figures.js";
import { CannotEdit, escapedFor, mapOf, pairOf, type Splice, type YamlText } from "./yaml-text.js";

const MINUTES = [0, 1, 2, 3, 5, 8, 10, 15, 30, 60];

export function ruleRepairs(rule: Rule, monitoring: Monitoring): Edit[] {
  return [groupRepairs, timerRepairs, exprRepairs, labelRepairs].flatMap((repairs) => repairs(rule, monitoring));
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

/** A group that is evaluated seldom makes all its rules late. */
function groupRepairs({ group }: Rule): Edit[] {
  const { name, interval = 0, node } = group;
  if (interval <= MINUTE) return [];
  const [from, to] = [`interval: ${formatDuration(interval)}`, "interval: 1m"];
  return [
    {
      does: { kind: "replace", target: `the group ${name}`, from, to },
      key: JSON.stringify([node.file, name, to]),
      place: () => node.placeOf(["interval"]),
      splices: (file) => [file.set(mapOf(file.itemAt(node.placeOf())?.item), "interval", "1m")],
    },
  ];
}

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
          ...(key === "for" ? restated(rule, { holdFor: ms }, file) : []),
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
    for (; changes[c]?.added || changes[c]?.removed; c++) {
      if (changes[c]!.added) j += changes[c]!.count;
      else i += changes[c]!.count;
    }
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

function exprSplices(rule: Rule, text: string, file: YamlText): Splice[] {
  const node = rule.node.at("expr");
  const map = ownMap(rule, file);
  const own = pairOf(map, "expr")?.value;
  const isLong = isScalar(own) && /[\r\n]/.test(file.text.slice(own.range![0], own.range![1]));
  if (!isLong) {
    // Folding it to one line would let a comment swallow the rest.
    if (/#.*\n\s*\S/.test(text)) throw new CannotEdit();
    return [file.set(map, "expr", text)];
  }
  // Line breaks and indentation are the file's own, so only the characters that differ are replaced.
  return changedParts(rule.text, text).map(({ from, to, by }) => {
    const last = node.placeIn(to - 1, to);
    return {
      from: file.offsetOf(node.placeIn(from, from + 1)),
      to: file.offsetOf(last) + last.length!,
      text: escapedFor(own, by),
    };
  });
}

function exprRepairs(rule: Rule, monitoring: Monitoring): Edit[] {
  const { ruleSet } = monitoring;
  const node = rule.node.at("expr");
  return expressionRepairs(rule, monitoring).map(({ text, ...nature }): Edit => {
    const patch = (more = {}) =>
      withPatches(ruleSet, new Map([[rule, { text, expr: parse(text, ruleSet.major), ...more }]]));
    const heldFor = (ms: number): Edit => ({
      ...edit,
      does: { kind: "expression", target: rule.name, from: rule.text, to: text, holdFor: formatDuration(ms) },
      key: `${edit.key} ${ms}`,
      splices: (file) => [
        ...edit.splices(file),
        file.set(ownMap(rule, file), "for", formatDuration(ms), "expr"),
        ...restated(rule, { holdFor: ms }, file),
      ],
      preview: () => patch({ holdFor: ms }),
      calmer: () => [],
      sooner: () => [],
    });
    const longer = MINUTES.map((minutes) => minutes * MINUTE).filter((ms) => ms > Math.max(rule.holdFor, 5 * MINUTE));
    const shorter = MINUTES.map((minutes) => minutes * MINUTE).filter((ms) => ms >= 5 * MINUTE && ms < rule.holdFor);
    const edit: Edit = {
      calmer: () => (rule.kind === "alert" ? longer.slice(0, 2).map(heldFor) : []),
      sooner: () => shorter.slice(-4).reverse().map(heldFor),
      does: { kind: "expression", target: rule.name, from: rule.text, to: text },
      key: `${identityOf(rule)} ${text}`,
      place: () => node.placeIn(changedParts(rule.text, text)[0]?.from),
      splices: (file) => [
        ...exprSplices(rule, text, file),
        ...restated(rule, { expr: parse(text, ruleSet.major) }, file),
      ],
      preview: patch,
      alters: { alerts: readersIn(monitoring)(rule), ...nature },
    };
    return edit;
  });
}

/** The other urgency, a label that a route asks for, or none that changes with each value. */
function labelRepairs(rule: Rule, monitoring: Monitoring): Edit[] {
  const { config, ruleSet } = monitoring;
  if (rule.kind !== "alert") return [];
  const labelsIn = (file: YamlText) => mapOf(pairOf(ownMap(rule, file), "labels")?.value);
  // Labels that it takes from another rule are written out, so that the other keeps its own.
  const labelled = (file: YamlText, name: string, value: string): Splice => {
    const own = pairOf(ownMap(rule, file), "labels")?.value;
    if (own && !isAlias(own)) return file.set(labelsIn(file), name, value);
    return file.set(ownMap(rule, file), "labels", { ...rule.labels, [name]: value });
  };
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
      splices: (file) => [labelled(file, name, value)],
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
