import { memo } from "../../base/memo.js";
import type { Labels } from "./series.js";

export const NO_LABELS: Labels = {};
export const CLASSIC_LABEL_NAME = /^[a-zA-Z_]\w*$/;

/** As in Prometheus, a label that isn't set reads as empty. */
export function labelValue(labels: Labels, name: string): string {
  const value = labels[name];
  return typeof value === "string" ? value : "";
}

function sortedNames(labels: Labels): string[] {
  return Object.keys(labels)
    .filter((name) => labels[name] !== "")
    .sort();
}

/** Equal for equal label sets, whatever their order. */
export const labelKey: (labels: Labels) => string = memo((labels) => {
  let key = "";
  // No UTF-8 text holds a lone surrogate, so no name or value can pass for the separator.
  for (const name of sortedNames(labels)) key += `${name}\udfff${labels[name]}\udfff`;
  return key;
}, new WeakMap<Labels, string>());

/** Prometheus's order of label sets. */
export function compareLabels(a: Labels, b: Labels): number {
  const bytes = (labels: Labels): Buffer => Buffer.from(labelKey(labels).replaceAll("\udfff", "\0"));
  return Buffer.compare(bytes(a), bytes(b));
}

export function differingNames(a: Labels, b: Labels): string[] {
  return Object.keys({ ...a, ...b }).filter((name) => labelValue(a, name) !== labelValue(b, name));
}

function filterLabels(labels: Labels, keeps: (name: string, value: string) => boolean): Labels {
  const kept: Record<string, string> = {};
  for (const name of Object.keys(labels)) {
    const value = labels[name]!;
    if (!keeps(name, value)) continue;
    if (name === "__proto__") Object.defineProperty(kept, name, { value, enumerable: true });
    else kept[name] = value;
  }
  return kept;
}

/** An empty value removes the label. */
export function withLabels(labels: Labels, changes: Labels): Labels {
  return filterLabels({ ...labels, ...changes }, (_, value) => value !== "");
}

export function keepLabels(labels: Labels, names: readonly string[]): Labels {
  return filterLabels(labels, (name) => names.includes(name));
}

export function dropLabels(labels: Labels, names: readonly string[]): Labels {
  return filterLabels(labels, (name) => !names.includes(name));
}

export const withoutName: (labels: Labels) => Labels = memo(
  (labels) => (labels.__name__ === undefined ? labels : dropLabels(labels, ["__name__"])),
  new WeakMap<Labels, Labels>(),
);

/** The letter that follows a backslash in a Go string, and what it stands for. */
export const ESCAPES: ReadonlyMap<string, string> = new Map(
  Object.entries({ a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v", "\\": "\\" }),
);

/** Go's `%q`. */
export function quote(text: string): string {
  const escaped = text.replace(/["\\]|[^ -~]/gu, (char) => {
    if (char === '"') return '\\"';
    for (const [letter, meaning] of ESCAPES) if (meaning === char) return `\\${letter}`;
    if (/[\p{L}\p{M}\p{N}\p{P}\p{S}]/u.test(char)) return char;
    const code = char.codePointAt(0)!;
    const [prefix, digits] = code < 0x80 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
    return `\\${prefix}${code.toString(16).padStart(digits, "0")}`;
  });
  return `"${escaped}"`;
}

export function formatLabelName(name: string): string {
  return CLASSIC_LABEL_NAME.test(name) ? name : quote(name);
}

/** `{a="b", c="d"}` */
export function formatLabels(labels: Labels): string {
  const pairs = sortedNames(labels).map((name) => `${formatLabelName(name)}=${quote(labels[name]!)}`);
  return `{${pairs.join(", ")}}`;
}

/** `name{a="b"}` */
export function formatSeries(labels: Labels): string {
  const name = labelValue(labels, "__name__");
  if (!/^[a-zA-Z_:][\w:]*$/.test(name)) return formatLabels(labels);
  return name + formatLabels(withoutName(labels)).replace(/^\{\}$/, "");
}
