// What an HTTP family makes of a status.

import type { Family, LabelRule } from "./family.js";

export function copiesStatus(rule: LabelRule): boolean {
  return ["$http_status", "$http_class"].includes(typeof rule === "string" ? rule : rule.else);
}

/** Whether an HTTP family sets a 400 apart from a 200 in a way that doesn't show on which side a 5xx falls. */
export function sortsStatuses({ where, labels }: Family): boolean {
  if (where.outcome) return where.outcome.includes("protocol_error");
  const sorts = (rule: LabelRule): boolean => typeof rule !== "string" && !["tool", "method"].includes(rule.of);
  return Object.values(labels).some((rule) => sorts(rule) && !copiesStatus(rule));
}
