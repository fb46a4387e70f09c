// A run over time, for drawing. Times are seconds from the scenario's start.
import { SECOND } from "../../base/duration.js";
import type { Check, Statuses } from "../../mcp/probe/check.js";
import type { Recording } from "../../model/recording.js";
import type { Comparison } from "../../prometheus/promql/ast.js";
import type { Hold } from "../../prometheus/routing/holds.js";
import type { Plan } from "../../setup/scenario/plan.js";
import { across } from "../judge/seen.js";

export interface ChartRange {
  from: number;
  to: number;
}

/** One side of a comparison in a rule, against the constant on the other. */
export interface Plot {
  text: string;
  op: Comparison;
  threshold: number;
  /** Of the series that is nearest to firing, evenly spaced over the run. NaN where there is none. */
  values: number[];
}

interface RuleChart {
  name: string;
  plots: Plot[];
  /** When it was pending, and then didn't fire. */
  blips: ChartRange[];
}

/** A rule as its file has it. `line` is that of the first of `lines`, unless the file can't be quoted. */
export interface RuleText {
  name: string;
  file: string;
  line?: number;
  lines: string[];
}

export interface Chart {
  disturbances: { name: string; from: number; to?: number }[];
  statuses: Record<keyof Statuses, (ChartRange & { value: boolean })[]>;
  /** The rules that decided the result. A run with no series has none. */
  rules: RuleChart[];
  /** The rules that a failure's explanation points into. */
  texts: RuleText[];
  /** When an alert of this name was inhibited or muted. */
  holds: (Omit<Hold, "alert"> & { alert: string })[];
}

/** What can be drawn without any series. */
export function statusChart({ events }: Pick<Recording, "events">, plan: Plan): Chart {
  const checks = events.filter((event) => event.type === "check");
  const stretches = (status: keyof Statuses): Chart["statuses"][keyof Statuses] => {
    const latest = new Map<string, Check>();
    const changes: { from: number; value: boolean | null }[] = [];
    for (const check of checks) {
      const value = across([...latest.set(check.vantage, check).values()], status);
      const from = Math.max(0, check.at);
      if (changes.at(-1)?.from === from) changes.pop();
      if (changes.at(-1)?.value !== value) changes.push({ from, value });
    }
    // A monitor that has stopped says nothing, however healthy its last word.
    const silences = missedChecks(checks, plan.duration);
    return changes.flatMap(({ from, value }, i) =>
      value === null
        ? []
        : without({ from, to: changes[i + 1]?.from ?? plan.duration }, silences).map((part) => ({
            from: part.from / SECOND,
            to: part.to / SECOND,
            value,
          })),
    );
  };
  return {
    disturbances: plan.disturbances.map(({ name, at, until }) => ({
      name,
      from: at / SECOND,
      to: until === undefined ? undefined : Math.min(until, plan.duration) / SECOND,
    })),
    statuses: {
      live: stretches("live"),
      ready: stretches("ready"),
      contract_ok: stretches("contract_ok"),
      synthetic_ok: stretches("synthetic_ok"),
    },
    rules: [],
    texts: [],
    holds: [],
  };
}

/** Where two or more checks in a row are missing. */
function missedChecks(checks: (Check & { at: number })[], end: number): ChartRange[] {
  const times = checks.filter(({ vantage }) => vantage === checks[0]!.vantage).map(({ at }) => at);
  const gaps = times.map((from, i) => ({ from, to: times[i + 1] ?? end }));
  const usual = gaps.map(({ from, to }) => to - from).sort((a, b) => a - b)[gaps.length >> 1] ?? 0;
  return gaps.filter(({ from, to }) => to - from > 2.5 * usual).map(({ from, to }) => ({ from: from + usual, to }));
}

function without(whole: ChartRange, holes: ChartRange[]): ChartRange[] {
  const inside = holes.filter(({ from, to }) => from < whole.to && to > whole.from);
  return [whole.from, ...inside.map(({ to }) => to)]
    .map((from, i) => ({ from, to: inside[i]?.from ?? whole.to }))
    .filter(({ from, to }) => from < to);
}
