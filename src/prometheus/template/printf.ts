// Go's fmt package, with its way of showing a wrong verb: %!d(float64=1.5).
import { formatFloat } from "../promql/floats.js";
import { quote } from "../promql/labels.js";
import { exponential, fixed, general } from "./decimals.js";
import { GoMap, type GoObject, goType, namedType, type Value } from "./values.js";

interface Spec {
  flags: string;
  width: number;
  precision?: number;
  verb: string;
}

const DIRECTIVE = /%([-+# 0]*)(?:\[(\d+)\])?(\*|\d{1,6})?(?:\.(\*|\d{0,6}))?(?:\[(\d+)\])?(.?)/gsu;
const PLAIN: Spec = { flags: "", width: 0, verb: "v" };
const RADIX: Record<string, number> = { v: 10, d: 10, b: 2, o: 8, x: 16, X: 16 };

export function show(value: Value): string {
  return typeof value === "string" ? value : format(value, PLAIN);
}

/** A space goes between two values when neither is a string. */
export function sprint(...values: Value[]): string {
  const spaced = (i: number): boolean => i > 0 && typeof values[i] !== "string" && typeof values[i - 1] !== "string";
  return values.map((value, i) => (spaced(i) ? " " : "") + show(value)).join("");
}

export function sprintf(pattern: string, ...values: Value[]): string {
  let next = 0;
  let reordered = false;
  const text = pattern.replace(DIRECTIVE, (_, flags, early, width, precision, late, verb) => {
    const number = (typed: string): number => Math.min(1e6, Number(typed === "*" ? values[next++] : typed) || 0);
    const spec = {
      flags,
      verb,
      width: number(width),
      precision: precision === undefined ? undefined : number(precision),
    };
    const index = late ?? early;
    reordered ||= index !== undefined;
    if (verb === "") return "%!(NOVERB)";
    if (verb === "%") return "%";
    if (index !== undefined && !(index >= 1 && index <= values.length)) return `%!${verb}(BADINDEX)`;
    if (index !== undefined) next = index - 1;
    return next < values.length ? format(values[next++], spec) : `%!${verb}(MISSING)`;
  });
  const extra = reordered ? [] : values.slice(next).map((value) => withType(value, PLAIN));
  return extra.length > 0 ? `${text}%!(EXTRA ${extra.join(", ")})` : text;
}

function withType(value: Value, spec: Spec): string {
  return value === undefined ? "<nil>" : `${goType(value)}=${format(value, { ...spec, verb: "v" })}`;
}

function format(value: Value, spec: Spec): string {
  if (spec.verb === "T") return pad(goType(value), spec);
  const text = namedType(value)?.text?.(value);
  if (text !== undefined) return format(text, spec);
  if (value instanceof GoMap) {
    return `map[${value
      .sorted()
      .map((entry) => entry.map((part) => format(part, spec)).join(":"))
      .join(" ")}]`;
  }
  if (Array.isArray(value)) return `[${value.map((item) => format(item, spec)).join(" ")}]`;
  if (typeof value === "object") return formatObject(value, spec);
  return formatBasic(value, spec) ?? `%!${spec.verb}(${withType(value, spec)})`;
}

function formatObject({ text, nanos, fields = {} }: GoObject, spec: Spec): string {
  if (text !== undefined) return format(spec.verb === "d" ? nanos : text, spec);
  return `{${Object.values(fields)
    .map((field) => format(field, spec))
    .join(" ")}}`;
}

function formatBasic(value: Exclude<Value, object>, spec: Spec): string | undefined {
  if (typeof value === "string") return formatString(value, spec);
  if (typeof value === "number") return formatNumber(value, spec);
  if (typeof value === "bigint") return formatInt(value, spec);
  return spec.verb === "v" || (spec.verb === "t" && value !== undefined)
    ? pad(String(value ?? "<nil>"), spec)
    : undefined;
}

function formatString(value: string, spec: Spec): string | undefined {
  const { verb, precision, flags } = spec;
  const text = precision === undefined ? value : [...value].slice(0, precision).join("");
  if (verb === "q" || (verb === "v" && flags.includes("#"))) return pad(quote(text), spec);
  if (verb === "s" || verb === "v") return pad(text, spec);
  return verb === "x" || verb === "X"
    ? pad(cased(Buffer.from(value).subarray(0, precision).toString("hex"), verb), spec)
    : undefined;
}

function formatInt(value: bigint, spec: Spec): string | undefined {
  const { verb, precision, flags } = spec;
  if (verb === "c") return pad(String.fromCodePoint(value >= 0 && value <= 0x10ffff ? Number(value) : 0xfffd), spec);
  if (!RADIX[verb]) return undefined;
  const prefix = flags.includes("#") && RADIX[verb] !== 10 ? `0${verb.replace("o", "")}` : "";
  const digits = precision === 0 && value === 0n ? "" : (value < 0 ? -value : value).toString(RADIX[verb]);
  const text = cased(prefix + digits.padStart(precision ?? 0, "0"), verb);
  return signed(value < 0, text, spec, precision === undefined);
}

function formatNumber(value: number, spec: Spec): string | undefined {
  const { verb, precision, flags } = spec;
  if (!"vfFeEgG".includes(verb)) return undefined;
  if (Number.isNaN(value)) return signed(false, "NaN", spec, false);
  const size = Math.abs(value);
  if (size === Number.POSITIVE_INFINITY) {
    return signed(value < 0, "Inf", flags.includes(" ") ? spec : { ...spec, flags: `${flags}+`, verb: "f" }, false);
  }
  let text: string;
  if ("fF".includes(verb)) text = fixed(size, precision ?? 6);
  else if ("eE".includes(verb)) text = exponential(size, precision ?? 6);
  else text = precision === undefined ? formatFloat(size, "g") : general(size, precision, flags.includes("#"));
  return signed(value < 0 || Object.is(value, -0), cased(text, verb), spec, true);
}

function cased(text: string, verb: string): string {
  return verb === verb.toUpperCase() ? text.toUpperCase() : text;
}

/** Zeros go between the sign and the digits. */
function signed(negative: boolean, digits: string, spec: Spec, allowZeros: boolean): string {
  const { flags, width, verb } = spec;
  const sign = negative ? "-" : flags.includes("+") && verb !== "v" ? "+" : flags.includes(" ") ? " " : "";
  const zeros = allowZeros && flags.includes("0") && !flags.includes("-") ? width - sign.length : 0;
  return pad(sign + digits.padStart(zeros, "0"), { ...spec, flags: flags.replaceAll("0", "") });
}

function pad(text: string, { flags, width }: Spec): string {
  const missing = Math.max(0, Math.abs(width) - [...text].length);
  if (flags.includes("-") || width < 0) return text + " ".repeat(missing);
  return (flags.includes("0") ? "0" : " ").repeat(missing) + text;
}
