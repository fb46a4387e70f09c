import { type Call, isRange } from "../ast.js";
import type { Column } from "../column.js";
import { PromqlError } from "../error.js";
import { type EvalContext, fail } from "./context.js";
import { dropNames } from "./labelsets.js";
import { eventsInWindows, extrapolate, findResets } from "./rates.js";
import { zeros } from "./scratch.js";
import { newest, selectRange, type Windowed } from "./select.js";
import { slidingExtreme, slidingMoments, slidingSum } from "./sliding.js";
import { fitLine, runningMean, SortedValues, summedMean, variance } from "./statistics.js";
import type { Windows } from "./windows.js";

/** One series' result at each step. `params` are the call's scalar arguments. */
type OverTime = (values: Float64Array, windows: Windows, params: Float64Array[], context: EvalContext) => Float64Array;

function eachWindow(
  { lo, hi }: Pick<Windows, "lo" | "hi">,
  read: (lo: number, hi: number, step: number) => number,
): Float64Array {
  const result = zeros(Float64Array, lo.length);
  for (let i = 0; i < lo.length; i++) if (hi[i]! > lo[i]!) result[i] = read(lo[i]!, hi[i]!, i);
  return result;
}

const size = (lo: number, hi: number): number => hi - lo;

const average: OverTime = (values, windows, _, { major }) => {
  const sums = windows.areCheap ? undefined : slidingSum(values, windows);
  return eachWindow(windows, (lo, hi, i) => {
    // An infinite sum may be an overflow, of which the mean is finite.
    if (sums && Math.abs(sums[i]!) !== Infinity) return sums[i]! / (hi - lo);
    return major === 3 ? summedMean(values, lo, hi) : runningMean(values, lo, hi, true);
  });
};

function spread(values: Float64Array, windows: Windows): Float64Array {
  if (windows.areCheap) return eachWindow(windows, (lo, hi) => variance(values, lo, hi, true));
  return slidingMoments(values, values, windows, (_x, _y, xx, _xy, i) => xx / (windows.hi[i]! - windows.lo[i]!));
}

/** `deriv` or, given how far ahead to look, `predict_linear`. */
const line: OverTime = (values, windows, [ahead], { grid: { start, step } }) => {
  const { times } = windows;
  if (windows.areCheap) {
    return eachWindow(windows, (lo, hi, i) =>
      fitLine(times, values, lo, hi, ahead ? start + i * step : times[lo]!, ahead?.[i]),
    );
  }
  return slidingMoments(times, values, windows, (meanTime, mean, xx, xy, i) => {
    const slope = (xy / xx) * 1000;
    return ahead ? mean + slope * ((start + i * step - meanTime) / 1000 + ahead[i]!) : slope;
  });
};

const quantile: OverTime = (values, windows, [q]) => {
  const sorted = new SortedValues(windows.hi.at(-1)! - windows.lo[0]!);
  let [first, next] = [0, 0];
  return eachWindow(windows, (lo, hi, i) => {
    if (lo >= next) sorted.reset(values, lo, hi);
    else {
      for (; first < lo; first++) sorted.remove(values[first]!);
      for (; next < hi; next++) sorted.add(values[next]!);
    }
    first = lo;
    next = hi;
    return sorted.quantile(q![i]!);
  });
};

const changes: OverTime = (values, windows) => {
  const found: number[] = [];
  for (let k = windows.lo[0]! + 1, end = windows.hi.at(-1)!; k < end; k++) {
    if (values[k] !== values[k - 1] && !Object.is(values[k], values[k - 1])) found.push(k);
  }
  return eachWindow(eventsInWindows(found, windows), size);
};

const instantRate: OverTime = (values, windows) =>
  eachWindow(windows, (_, hi) => {
    const last = values[hi - 1]!;
    const increase = last < values[hi - 2]! ? last : last - values[hi - 2]!;
    return increase / ((windows.times[hi - 1]! - windows.times[hi - 2]!) / 1000);
  });

/** Double exponential smoothing. */
const holtWinters: OverTime = (values, windows, [smoothing, trending]) =>
  eachWindow(windows, (lo, hi, i) => {
    let level = values[lo]!;
    let trend = values[lo + 1]! - level;
    for (let k = lo + 1; k < hi; k++) {
      const next = smoothing![i]! * values[k]! + (1 - smoothing![i]!) * (level + trend);
      trend = trending![i]! * (next - level) + (1 - trending![i]!) * trend;
      level = next;
    }
    return level;
  });

const ones: OverTime = (_, { lo }) => zeros(Float64Array, lo.length).fill(1);

const OF_ONE_SAMPLE: Record<string, OverTime> = {
  absent_over_time: ones,
  avg_over_time: average,
  changes,
  count_over_time: (_, windows) => eachWindow(windows, size),
  last_over_time: newest,
  max_over_time: (values, windows) => slidingExtreme(values, windows, 1),
  min_over_time: (values, windows) => slidingExtreme(values, windows, -1),
  present_over_time: ones,
  quantile_over_time: quantile,
  resets: (values, windows) => eachWindow(eventsInWindows(findResets(values, windows), windows), size),
  stddev_over_time: (values, windows) => spread(values, windows).map(Math.sqrt),
  stdvar_over_time: spread,
  sum_over_time: slidingSum,
};

const OF_TWO_SAMPLES: Record<string, OverTime> = {
  delta: (values, windows) => extrapolate(values, windows, "delta"),
  deriv: line,
  holt_winters: holtWinters,
  idelta: (values, windows) => eachWindow(windows, (_, hi) => values[hi - 1]! - values[hi - 2]!),
  increase: (values, windows) => extrapolate(values, windows, "increase"),
  irate: instantRate,
  predict_linear: line,
  rate: (values, windows) => extrapolate(values, windows, "rate"),
};

export function samplesNeeded({ name }: Call): number {
  return name in OF_TWO_SAMPLES ? 2 : 1;
}

function checkFactors(call: Call, factors: Float64Array[], windows: Windows[], context: EvalContext): void {
  factors.forEach((factor, n) => {
    const message = `invalid ${n === 0 ? "smoothing" : "trend"} factor: it must lie between 0 and 1`;
    const error = new PromqlError(message, call.args[n + 1]!);
    factor.forEach((value, i) => {
      if ((value <= 0 || value >= 1) && windows.some((each) => each.holding(1)[i])) fail(context, error, i);
    });
  });
}

/** A function of a range vector. For `absent_over_time` it gives the series that are not absent. */
export function evaluateOverTime(call: Call, context: EvalContext): Column[] {
  const selected = selectRange(call.args.find(isRange)!, context);
  const params = call.args.filter((arg) => !isRange(arg)).map((arg) => context.scalar(arg));
  if (call.name === "holt_winters")
    checkFactors(
      call,
      params,
      selected.map(({ windows }) => windows),
      context,
    );
  const compute = OF_TWO_SAMPLES[call.name] ?? OF_ONE_SAMPLE[call.name]!;
  // A ratio's total has the series of its part again, and a histogram's empty buckets share their values.
  const asked = params.length > 0 ? call : compute;
  const valuesOf = ({ series: { values }, windows }: Windowed): Float64Array => {
    const known = windows.results.get(asked) ?? new Map<Float64Array, Float64Array>();
    if (known.size === 0) windows.results.set(asked, known);
    if (!known.has(values)) known.set(values, compute(values, windows, params, context));
    return known.get(values)!;
  };
  const needed = samplesNeeded(call);
  const columns = selected.map((one) => ({
    labels: one.series.labels,
    values: valuesOf(one),
    present: one.windows.holding(needed),
  }));
  const keepsNames = call.name === "last_over_time" || call.name === "absent_over_time";
  return keepsNames ? columns : dropNames(columns, call, context, "series");
}
