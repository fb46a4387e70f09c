// Each family against each kind of failure.

import type { Trial } from "../../check/calibrate/experiment.js";
import type { FamilyResult } from "../../check/calibrate/family-result.js";
import { holdsField } from "../../model/metrics/family.js";
import { labelKey } from "../../prometheus/promql/labels.js";

export type Sight = "seen" | "blind" | "drowned" | "untried";

/** The two lines of each column's heading. */
export const COLUMNS = {
  is_error: ["returned", "isError"],
  raised: ["raised", "error"],
  unknown_tool: ["unknown", "tool"],
  unfit_arguments: ["unfit", "arguments"],
  wrong_token: ["wrong", "token"],
  malformed: ["bad", "body"],
  hang_up: ["caller", "leaves"],
  dependency_error: ["dependency", "error"],
  dependency_timeout: ["dependency", "timeout"],
} satisfies Partial<Record<Trial, string[]>>;
export type Column = keyof typeof COLUMNS;

const IDENTITIES = ["tool", "method", "protocol"] as const;

/** A failure is seen if it is counted, and not as a success is. A timeout also shows in a histogram of durations. */
export function sightOf({ readings, family }: FamilyResult, column: Column): Sight {
  const at = (trial: Trial) => readings.find(({ experiment }) => experiment.trial === trial);
  const reading = (column === "hang_up" && family?.source === "handler" && at("cancellation")) || at(column);
  if (!reading || reading.is === "odd") return "untried";
  if (reading.is !== "counted") return reading.is === "drowned" ? "drowned" : "blind";
  if (column === "dependency_timeout" && (family?.measure === "time" || family?.measure === "inflight")) return "seen";
  const success = at("call");
  // Two tools differ by name whether or not one fails. Only a stand-in for the name says how a call ended.
  const isIdentity = ([name, value]: [string, string]): boolean => {
    const rule = family?.labels[name];
    const isStandIn = typeof rule === "object" && Object.values(rule.cases).includes(value);
    return !isStandIn && IDENTITIES.some((field) => holdsField(rule, field));
  };
  const shown = (labels: object): string =>
    labelKey(Object.fromEntries(Object.entries(labels).filter((one) => !isIdentity(one))));
  return success?.is === "counted" && shown(success.labels) === shown(reading.labels) ? "blind" : "seen";
}

const CELLS: Record<Sight, string> = { seen: "seen", blind: "blind", drowned: "?", untried: "-" };

export function sightTable(families: FamilyResult[]): string[] {
  const columns = (Object.keys(COLUMNS) as Column[]).filter((column) =>
    families.some((one) => sightOf(one, column) !== "untried"),
  );
  const rows = [
    ["", "", ...columns.map((column) => COLUMNS[column][0]!)],
    ["Family", "Layer", ...columns.map((column) => COLUMNS[column][1]!)],
    ...families.map((one) => [
      one.name,
      one.family?.source ?? one.state,
      ...columns.map((column) => CELLS[sightOf(one, column)]),
    ]),
  ];
  const widths = rows[0]!.map((_, i) => Math.max(...rows.map((row) => row[i]!.length)));
  return rows.map((row) =>
    row
      .map((cell, i) => cell.padEnd(widths[i]!))
      .join("  ")
      .trimEnd(),
  );
}
