import type { PrometheusMajor } from "./series.js";

/** The shortest text that reads back as `value`, in Go's format `f` (never an exponent) or `g` (what `%v` prints). */
export function formatFloat(value: number, style: "f" | "g" = "f"): string {
  if (Number.isNaN(value)) return "NaN";
  if (value < 0 || Object.is(value, -0)) return `-${formatFloat(-value, style).replace(/^\+/, "")}`;
  if (value === Infinity) return "+Inf";
  const [mantissa, power] = value.toExponential().split("e") as [string, string];
  const exponent = Number(power);
  if (style === "g" && (exponent < -4 || exponent >= 6)) {
    return `${mantissa}e${power[0]}${power.slice(1).padStart(2, "0")}`;
  }
  const digits = mantissa.replace(".", "");
  if (exponent < 0) return `0.${"0".repeat(-exponent - 1)}${digits}`;
  const fraction = digits.slice(exponent + 1);
  return digits.slice(0, exponent + 1).padEnd(exponent + 1, "0") + (fraction && `.${fraction}`);
}

/** Reads a decimal number, an infinity or NaN, as Go's `ParseFloat` does. */
export function parseFloat64(text: string): number | undefined {
  if (/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text)) {
    const value = Number(text);
    return Number.isFinite(value) ? value : undefined;
  }
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  return /^nan$/i.test(text) ? Number.NaN : undefined;
}

/** A scraped `le` or `quantile` label as it is stored: version 3 turns "1" into "1.0". */
export function storedBound(text: string, major: PrometheusMajor): string {
  const value = parseFloat64(text);
  if (major === 2 || value === undefined) return text;
  return formatFloat(value + 0, "g").replace(/^-?\d+$/, "$&.0");
}
