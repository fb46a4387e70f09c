// One group of a rule file, checked as Prometheus checks it when it loads.

import type { TryStep } from "../../base/attempt.js";
import { InputError } from "../../base/problem.js";
import { durationField, integer, items, onlyKeys, refuse, refuseQuoted, text, textMap } from "../files/fields.js";
import { unrenderedTemplate } from "../files/unrendered.js";
import type { Yaml } from "../files/yaml.js";
import type { Expr } from "../promql/ast.js";
import { PromqlError } from "../promql/error.js";
import { CLASSIC_LABEL_NAME } from "../promql/labels.js";
import { parse } from "../promql/parse.js";
import type { Labels, PrometheusMajor } from "../promql/series.js";
import { TemplateError } from "../template/ast.js";
import { compileTemplate } from "../template/render.js";
import type { Rule, RuleGroup } from "./rule-set.js";

const GROUP_KEYS = ["name", "interval", "query_offset", "limit", "rules", "labels"];
const RULE_KEYS = ["alert", "record", "expr", "for", "keep_firing_for", "labels", "annotations"];

export function readGroup(node: Yaml, major: PrometheusMajor, inOperator: boolean, attempt: TryStep): RuleGroup {
  onlyKeys(node, inOperator ? [...GROUP_KEYS, "partial_response_strategy"] : GROUP_KEYS);
  const name = text(node.at("name")) || refuse(node, "this group has no name", 'Add "name".');
  if (major === 2 && node.at("labels").value !== undefined) {
    refuse(node.at("labels"), "a group's labels need Prometheus 3", "Put them on each rule, or use --prometheus 3.");
  }
  const labels = readLabels(node.at("labels"), major);
  const group: RuleGroup = {
    name,
    interval: durationField(node.at("interval")) || undefined,
    queryOffset: durationField(node.at("query_offset")),
    limit: Math.max(0, integer(refuseQuoted(node.at("limit"))) ?? 0),
    rules: [],
    node,
  };
  group.rules = entries(node.at("rules")).flatMap((rule) => attempt(() => readRule(rule, group, labels, major)) ?? []);
  return group;
}

/** Go leaves out the empty items of a list. */
export function entries(node: Yaml): Yaml[] {
  return items(node).filter(({ value }) => value !== null);
}

function readRule(node: Yaml, group: RuleGroup, groupLabels: Labels, major: PrometheusMajor): Rule {
  onlyKeys(node, RULE_KEYS);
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
  return pointingInto(node, () => parse(text(node), major));
}

/** Turns an error at an offset of the string into a problem at its line and column. */
function pointingInto<T>(node: Yaml, compile: () => T): T {
  try {
    return compile();
  } catch (error) {
    if (!(error instanceof PromqlError || error instanceof TemplateError)) throw error;
    const message = `invalid ${error instanceof PromqlError ? "PromQL" : "template"}: ${error.message}`;
    throw new InputError(
      unrenderedTemplate(text(node), ({ from, to }) => node.placeIn(from, to)) ?? {
        ...node.placeIn(error.from, error.to),
        message,
        next: error.hint,
      },
    );
  }
}
