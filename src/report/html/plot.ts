// A rule's value against its threshold.
import type { Plot } from "../../check/result/chart.js";
import { html, type Markup } from "./markup.js";

/** A value this many times its threshold would press the threshold flat against the floor. */
const LOGARITHMIC_FROM = 8;

const brief = (value: number): string => String(Number(value.toPrecision(3)));

export function plotLane({ text, op, threshold, values }: Plot): Markup {
  const drawn = values.filter(Number.isFinite);
  const [low, high] = [Math.min(0, threshold, ...drawn), Math.max(0, threshold, ...drawn)];
  const isLogarithmic = threshold !== 0 && high - low > LOGARITHMIC_FROM * Math.abs(threshold);
  const scale = (value: number): number => (isLogarithmic ? Math.asinh((2 * value) / Math.abs(threshold)) : value);
  const y = (value: number): number =>
    Math.round(92 - (84 * (scale(value) - scale(low))) / (scale(high) - scale(low) || 1));
  const isFloor = op[0] === "<" || (op === "==" && threshold <= 0);
  const extreme = isFloor ? `lowest ${brief(Math.min(...drawn))}` : `highest ${brief(Math.max(...drawn))}`;
  const summary = drawn.length === 0 ? "no data" : `${extreme}${isLogarithmic ? ", log scale" : ""}`;
  return html`
    <div class="lane query"><span></span><code>${text.replace(/\s+/g, " ")}</code></div>
    <div class="lane plot">
      <span><b>${op} ${brief(threshold)}</b><small>${summary}</small></span>
      <svg viewBox="0 0 ${values.length} 100" preserveAspectRatio="none" aria-hidden="true">
        <path class="limit" d="M0 ${y(threshold)}H${values.length}"/>
        <path class="value" d="${pathOf(values.map(y))}"/>
      </svg>
    </div>`;
}

/** Steps, since a rule holds its value until the next evaluation. */
function pathOf(heights: number[]): string {
  return heights
    .map((y, x) => {
      if (Number.isNaN(y)) return "";
      const before = heights[x - 1] ?? Number.NaN;
      const rise = Number.isNaN(before) ? `M${x} ${y}` : before === y ? "" : `V${y}`;
      return heights[x + 1] === y ? rise : `${rise}H${x + 1}`;
    })
    .join("");
}
