// What an HTTP family makes of a status.

import { classifyStatus } from "../../mcp/protocol/outcome.js";
import type { Family, LabelRule } from "./family.js";
import { readField } from "./fields.js";

export function copiesStatus(rule: LabelRule): boolean {
  return ["$http_status", "$http_class"].includes(typeof rule === "string" ? rule : rule.else);
}

/** A constant, or a field as it is written. */
export function valueAtStatus(rule: LabelRule, httpStatus: number): string {
  if (typeof rule === "string") return rule;
  const seen = { httpStatus, outcome: classifyStatus(httpStatus, {}) };
  return rule.cases[readField(rule.of, seen, { server: "", environment: "" })] ?? rule.else;
}

/** Whether it counts a 400 and no 200, which doesn't show whether it counts a 5xx. */
export function selectsByStatus({ where: { outcome } }: Family): boolean {
  return !!outcome?.includes("protocol_error") && !outcome.includes("ok");
}

/** The labels that set a 400 apart from a 200 in a way that doesn't show on which side a 5xx falls. */
export function sortingLabels({ labels }: Family): string[] {
  const sorts = (rule: LabelRule): boolean =>
    !copiesStatus(rule) && valueAtStatus(rule, 400) !== valueAtStatus(rule, 200);
  return Object.keys(labels).filter((name) => sorts(labels[name]!));
}
