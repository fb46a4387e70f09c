// One group of a rule file, checked as Prometheus checks it when it loads.

import type { TryStep } from "../../base/attempt.js";
import { InputError } from "../../base/problem.js";
import {
  durationField,
  integer,
  items,
  keyOf,
  onlyKeys,
  refuse,
  refuseQuoted,
  text,
  textMap,
  unknownKeys,
} from "../files/fields.js";
import type { Unwrapped } from "../files/kubernetes.js";
import { unrenderedTemplate } from "../files/unrendered.js";
import type { Yaml } from "../files/yaml.js";
import type { Expr } from "../promql/ast.js";
import { PromqlError, UnsupportedPromql } from "../promql/error.js";
import { CLASSIC_LABEL_NAME } from "../promql/labels.js";
import { mentionedSelectors } from "../promql/mentions.js";
import { parseOnce } from "../promql/parse.js";
import type { Labels, PrometheusMajor } from "../promql/series.js";
import { TemplateError } from "../template/ast.js";
import { compileTemplate } from "../template/render.js";
import type { Rule, RuleGroup } from "./rule-set.js";

const GROUP_KEYS = ["name", "interval", "query_offset", "limit", "rules", "labels"];
const RULE_KEYS = ["alert", "record", "expr", "for", "keep_firing_for", "labels", "annotations"];

const VMALERT_GROUP_KEYS =
  "type concurrency tenant params headers notifier_headers eval_offset eval_delay eval_alignment debug".split(" ");
const MIMIR_GROUP_KEYS = ["source_tenants", "evaluation_delay", "align_evaluation_time_on_interval"];
const FOREIGN_GROUP_KEYS = ["partial_response_strategy", ...MIMIR_GROUP_KEYS, ...VMALERT_GROUP_KEYS];
const FOREIGN_RULE_KEYS = ["debug", "update_entries_limit"];

export interface GroupOptions {
  major: PrometheusMajor;
  attempt: TryStep;
  /** Take only what promtool takes, and of a plain file only its first document. */
  asPromtool?: boolean;
}

export function isForVmalert({ origin, foreignKeys }: RuleGroup): boolean {
  return origin.kind === "VMRule" || foreignKeys.some((key) => VMALERT_GROUP_KEYS.includes(keyOf(key)));
}

export function readGroup(node: Yaml, origin: Unwrapped, { major, attempt, asPromtool }: GroupOptions): RuleGroup {
  const keys: Pick<RuleGroup, "unknownKeys" | "foreignKeys"> = { unknownKeys: [], foreignKeys: [] };
  const sortKeys = (owner: Yaml, own: string[], foreign: string[]): void => {
    if (asPromtool) onlyKeys(owner, own);
    keys.unknownKeys.push(...unknownKeys(owner, [...own, ...foreign]));
    keys.foreignKeys.push(...foreign.map((key) => owner.at(key)).filter(({ value }) => value !== undefined));
  };
  sortKeys(node, GROUP_KEYS, FOREIGN_GROUP_KEYS);
  const name = text(node.at("name")) || refuse(node, "this group has no name", 'Add "name".');
  if (major === 2 && node.at("labels").value !== undefined) {
    refuse(node.at("labels"), "a group's labels need Prometheus 3", "Put them on each rule, or use --prometheus 3.");
  }
  const labels = readLabels(node.at("labels"), major);
  const group: RuleGroup = {
    name,
    interval: durationField(node.at("interval")) || undefined,
    queryOffset: ["query_offset", "evaluation_delay", "eval_delay"]
      .map((key) => durationField(node.at(key)))
      .find((ms) => ms !== undefined),
    limit: Math.max(0, integer(refuseQuoted(node.at("limit"))) ?? 0),
    rules: [],
    unevaluated: [],
    ...keys,
    origin,
    node,
  };
  for (const rule of entries(node.at("rules"))) {
    attempt(() => {
      sortKeys(rule, RULE_KEYS, FOREIGN_RULE_KEYS);
      try {
        group.rules.push(readRule(rule, group, labels, major));
      } catch (error) {
        if (!(error instanceof UncompiledText) || asPromtool || !mayRunElsewhere(error, group, major)) throw error;
        const name = text(rule.at("alert")) || text(rule.at("record"));
        group.unevaluated.push({
          name,
          reason: error.problems[0]!,
          selectors: mentionedSelectors(text(rule.at("expr"))),
        });
      }
    });
  }
  return group;
}

/** An expression or a template that we can't compile. */
class UncompiledText extends InputError {}

/** Version 2 has few of the newer features, even behind a flag. vmalert has a language of its own. */
function mayRunElsewhere({ cause }: UncompiledText, group: RuleGroup, major: PrometheusMajor): boolean {
  if (isForVmalert(group)) return true;
  return (
    cause instanceof UnsupportedPromql && (major === 3 || /^(mad_over_time|sort_by_label|limit)/.test(cause.message))
  );
}

/** Go leaves out the empty items of a list. */
export function entries(node: Yaml): Yaml[] {
  return items(node).filter(({ value }) => value !== null);
}

function readRule(node: Yaml, group: RuleGroup, groupLabels: Labels, major: PrometheusMajor): Rule {
  const [alert, record] = [text(node.at("alert")), text(node.at("record"))];
  if (!alert === !record) refuse(node, 'a rule needs exactly one of "alert" and "record"');
  if (!text(node.at("expr"))) refuse(node, "this rule has no expression", 'Add "expr".');
  const rule: Rule = {
    index: 0,
    kind: alert ? "alert" : "record",
    name: alert || record,
    group,
    text: text(node.at("expr")),
    expr: readExpr(node.at("expr"), major),
    holdFor: durationField(node.at("for")) ?? 0,
    keepFiringFor: durationField(node.at("keep_firing_for")) ?? 0,
    labels: { ...groupLabels, ...readLabels(node.at("labels"), major) },
    annotations: readLabels(node.at("annotations"), major),
    templates: { labels: [], annotations: [] },
    node,
  };
  if (record) checkRecording(rule, major);
  for (const field of alert ? (["labels", "annotations"] as const) : []) {
    rule.templates[field] = Object.entries(rule[field]).map(([name, value]) => {
      const owner = node.at(field, name).value === undefined ? group.node : node;
      return [name, pointingInto(owner.at(field, name), () => compileTemplate(value, major))];
    });
  }
  return rule;
}

function checkRecording({ node, name, holdFor, keepFiringFor, annotations }: Rule, major: PrometheusMajor): void {
  const fields = { for: holdFor, keep_firing_for: keepFiringFor, annotations: Object.keys(annotations).length };
  for (const [field, isSet] of Object.entries(fields)) {
    if (isSet)
      refuse(node.at(field), `a recording rule cannot have "${field}"`, 'Remove it, or change "record" to "alert".');
  }
  if (major === 2 ? !/^[a-zA-Z_:][\w:]*$/.test(name) : /[{}]/.test(name)) {
    refuse(node.at("record"), `"${name}" is not a valid metric name`, "Use letters, digits, underscores and colons.");
  }
}

function readLabels(node: Yaml, major: PrometheusMajor): Labels {
  const labels = textMap(node);
  for (const name of Object.keys(labels)) {
    const isReserved = name === "__name__" && node.path.at(-1) === "labels";
    if (name === "" || isReserved || (major === 2 && !CLASSIC_LABEL_NAME.test(name))) {
      refuse(
        node.at(name),
        `"${name}" cannot be a name here in Prometheus ${major}`,
        "Rename it, with letters, digits and underscores.",
      );
    }
  }
  return labels;
}

export function readExpr(node: Yaml, major: PrometheusMajor): Expr {
  return pointingInto(node, () => parseOnce(text(node), major));
}

/** Turns an error at an offset of the string into a problem at its line and column. */
function pointingInto<T>(node: Yaml, compile: () => T): T {
  try {
    return compile();
  } catch (error) {
    if (!(error instanceof PromqlError || error instanceof TemplateError)) throw error;
    const message = `invalid ${error instanceof PromqlError ? "PromQL" : "template"}: ${error.message}`;
    const unrendered = unrenderedTemplate(text(node), ({ from, to }) => node.placeIn(from, to));
    if (unrendered) throw new InputError(unrendered);
    const problem = { ...node.placeIn(error.from, error.to), message, next: error.hint };
    throw Object.assign(new UncompiledText(problem), { cause: error });
  }
}
