import { compareText } from "./tool.js";

/** From worst to mildest. */
export const SEVERITIES = ["breaking", "review", "info"] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface CatalogChange {
  tool: string;
  /**
   * A fixed name, usually the start of the message: `tool_removed`, `required_argument_added`, `enum_narrowed`. The kinds
   * for a result's schema start with `output_`. One kind can have several severities. Programs read these, and
   * docs/guides/contracts.md lists them.
   */
  kind: string;
  /** The tool's field, then the way into its arguments or result, such as `inputSchema.filter.labels[]`. */
  path: string;
  severity: Severity;
  message: string;
  /** Arguments that only the old schema accepts, or a structured result that only the new one does. ajv confirms it. */
  witness?: unknown;
}

export type ToolChange = Omit<CatalogChange, "tool">;

export function bySeverity(a: ToolChange, b: ToolChange): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
}

export function inReportOrder(a: CatalogChange, b: CatalogChange): number {
  return bySeverity(a, b) || compareText(a.tool, b.tool) || compareText(a.path, b.path);
}

/** A value as JSON, short enough for a line of a review. */
export function brief(value: unknown, most = 60): string {
  const characters = [...(JSON.stringify(value) ?? "none").slice(0, 2 * most + 2)];
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : characters.join("");
}

export function transition(before: unknown, after: unknown): string {
  return `${brief(before)} → ${brief(after)}`;
}

/** Two long texts, from a little before the point where they part. */
export function rewording(before: unknown, after: unknown): string {
  if (typeof before !== "string" || typeof after !== "string") return transition(before, after);
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  const start = before.lastIndexOf(" ", same - 20) + 1;
  return [before, after].map((text) => brief(same > 40 && start > 0 ? `…${text.slice(start)}` : text, 120)).join(" → ");
}
