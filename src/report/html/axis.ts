import { SECOND } from "../../base/duration.js";
import { roughly } from "../../base/words.js";
import type { ChartRange } from "../../check/result/chart.js";
import type { ScenarioResult } from "../result.js";

const STEPS = [1, 5, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400, 172_800];
const MOST_TICKS = 7;

/** Where a moment of a run lies across the page, and what it is called. Times are seconds. */
export class Axis {
  readonly #onset: number;
  readonly #duration: number;

  constructor({ onset, duration }: ScenarioResult) {
    this.#onset = onset;
    this.#duration = duration;
  }

  percent(at: number): number {
    return Math.round(Math.min(1, Math.max(0, at / this.#duration)) * 1000) / 10;
  }

  /** The style of a bar. */
  across({ from, to }: ChartRange): string {
    return `left:${this.percent(from)}%;width:${Math.round((this.percent(to) - this.percent(from)) * 10) / 10}%`;
  }

  /** As every report counts: from the start of the fault. */
  name(at: number): string {
    if (at === this.#onset) return "0";
    return `${at < this.#onset ? "−" : "+"}${roughly(Math.abs(at - this.#onset) * SECOND)}`;
  }

  ticks(): number[] {
    const step = STEPS.find((one) => this.#duration / one <= MOST_TICKS) ?? STEPS.at(-1)!;
    const first = this.#onset % step;
    return Array.from({ length: Math.ceil((this.#duration * 0.97 - first) / step) }, (_, i) => first + i * step);
  }
}
