// Grafana's template variables, filled in as they would be for someone looking at our target.
import { formatDuration, SECOND } from "../../base/duration.js";
import { escapeRegex } from "../../base/escape-regex.js";
import { labelValue } from "../../prometheus/promql/labels.js";
import { parse } from "../../prometheus/promql/parse.js";
import { findSelectors } from "../../prometheus/promql/reads.js";
import type { PrometheusMajor } from "../../prometheus/promql/series.js";
import type { Store } from "../../prometheus/promql/store.js";
import type { Dashboard, Variable } from "./dashboard-parts.js";

/** One setting of all the variables. */
export type Bindings = ReadonlyMap<string, string>;

const REFERENCE = /\$(\w+)|\$\{(\w+)(?::[^}]*)?\}|\[\[(\w+)(?::[^\]]*)?\]\]/g;
const LABEL_VALUES = /^\s*label_values\(\s*(?:(.+),)?\s*(\w+)\s*\)\s*$/s;
const MOST_SETTINGS = 32;

/** What names no variable stays, such as `$1` in label_replace(). */
export function fillIn(text: string, bindings: Bindings): string {
  return text.replace(
    REFERENCE,
    (whole, plain, braced, bracketed) => bindings.get(plain ?? braced ?? bracketed) ?? whole,
  );
}

/** The selector from which a variable takes its values, if it has one. */
export function variableSource({ type, query }: Variable): { selector: string; label: string } | undefined {
  const match = type === "query" ? LABEL_VALUES.exec(query ?? "") : null;
  return match ? { selector: match[1] ?? '{__name__=~".+"}', label: match[2]! } : undefined;
}

/** Every setting that a reader could choose. Without a store, there is one, good enough to parse the queries with. */
export function variableSettings(
  dashboard: Dashboard,
  scrape: number,
  major: PrometheusMajor,
  store?: Store,
): Bindings[] {
  const durations = { __interval: scrape, __rate_interval: 4 * scrape, __range: dashboard.range };
  const builtIn = Object.entries(durations).flatMap(([name, ms]): [string, string][] => [
    [name, formatDuration(ms)],
    [`${name}_s`, String(ms / SECOND)],
    [`${name}_ms`, String(ms)],
  ]);
  const choicesOf = (variable: Variable, bindings: Bindings): string[] => {
    const source = variableSource(variable);
    if (!source) return saved(variable, bindings);
    if (variable.includeAll && variable.allValue) return [variable.allValue];
    if (!store) return ["any"];
    const found = findSelectors(parse(fillIn(source.selector, bindings), major))
      .flatMap(({ selector }) => store.select(selector.matchers))
      .map(({ labels }) => labelValue(labels, source.label));
    const values = [...new Set(found)].filter(Boolean).sort();
    return variable.multi || variable.includeAll || values.length === 0 ? [anyOf(values)] : values.map(inQuotes);
  };
  return dashboard.variables.reduce<Bindings[]>(
    (settings, variable) =>
      settings
        .flatMap((bindings) =>
          choicesOf(variable, bindings).map((value) => new Map(bindings).set(variable.name, value)),
        )
        .slice(0, MOST_SETTINGS),
    [new Map(builtIn)],
  );
}

/** The value that the dashboard was saved with. */
function saved({ type, query, current, allValue }: Variable, bindings: Bindings): string[] {
  const options = type === "custom" || type === "interval" ? (query ?? "").split(/\s*,\s*/) : [];
  const values = [current?.value ?? options[0] ?? (type === "query" ? "$__all" : (query ?? ""))].flat();
  if (values.includes("$__all")) return [allValue || (options.length > 0 ? anyOf(options) : ".*")];
  if (values[0]?.startsWith("$__auto")) return [bindings.get("__rate_interval")!];
  return [values.length === 1 ? values[0]! : anyOf(values)];
}

function anyOf(values: string[]): string {
  const escaped = values.map((value) => inQuotes(escapeRegex(value)));
  return escaped.length > 1 ? `(${escaped.join("|")})` : escaped.join("");
}

function inQuotes(value: string): string {
  return JSON.stringify(value).slice(1, -1);
}
