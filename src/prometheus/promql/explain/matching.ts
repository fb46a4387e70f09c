import type { Binary } from "../ast.js";
import type { Column } from "../column.js";
import { projection } from "../engine/labelsets.js";
import { differingNames, formatSeries, labelValue, quote } from "../labels.js";
import type { Labels } from "../series.js";
import { because, type Explanation } from "./explanation.js";

const MOST_COMPARED = 300;

/** The series of each side that come nearest to matching. */
function closestPair(left: Labels[], right: Labels[]): { a: Labels; b: Labels; names: string[] } {
  const pairs = left
    .slice(0, MOST_COMPARED)
    .flatMap((a) => right.slice(0, MOST_COMPARED).map((b) => ({ a, b, names: differingNames(a, b) })));
  return pairs.reduce((best, pair) => (pair.names.length < best.names.length ? pair : best));
}

function showDifference(name: string, a: Labels, b: Labels): string {
  const [left, right] = [labelValue(a, name), labelValue(b, name)];
  if (left === "" || right === "") return `${name} is only on the ${left === "" ? "right" : "left"}`;
  return `${name} is ${quote(left)} on the left and ${quote(right)} on the right`;
}

/** Why two sides that both have series gave nothing together. */
export function whyUnpaired(expr: Binary, left: Column[], right: Column[]): Explanation {
  if (expr.op === "unless") {
    const message = `"unless" removed every result, because the right side has ${formatSeries(right[0]!.labels)}`;
    return because("suppressed", expr.right, message);
  }
  const matched = (columns: Column[]): Labels[] => columns.map(({ labels }) => projection(expr.matching)(labels));
  const { a, b, names } = closestPair(matched(left), matched(right));
  if (names.length === 0) {
    return because(
      "never_together",
      expr,
      `both sides of "${expr.op}" gave a result, but never at the same evaluation`,
    );
  }
  const differences = names.map((name) => showDifference(name, a, b)).join("; ");
  const shared = Object.keys(a)
    .filter((name) => !names.includes(name))
    .join(", ");
  const hint =
    expr.op === "and"
      ? `Match on the labels that they share: and on(${shared}).`
      : `Aggregate both sides alike, with sum by (${shared}).`;
  return because("labels_differ", expr, `the two sides of "${expr.op}" never match: ${differences}`, hint);
}
