import { type Call, type Expr, isRange } from "../ast.js";
import { type Column, gridTimes } from "../column.js";
import { NO_LABELS, withLabels } from "../labels.js";
import type { Labels } from "../series.js";
import { NATIVE_HISTOGRAM_FUNCTIONS } from "../syntax/signatures.js";
import { byValue } from "./aggregate.js";
import type { EvalContext } from "./context.js";
import { evaluateHistogram } from "./histogram.js";
import { dropNames } from "./labelsets.js";
import { OF_EACH_SAMPLE } from "./math.js";
import { whereTrue } from "./operators.js";
import { evaluateOverTime } from "./over-time.js";
import { anyPresent, everyStep, except } from "./presence.js";
import { evaluateLabelFunction } from "./relabel.js";
import { zeros } from "./scratch.js";
import { selectInstant } from "./select.js";

export function unlabelled(values: Float64Array): Column {
  return { labels: NO_LABELS, values, present: everyStep(values.length) };
}

function toSeconds(times: Float64Array): Float64Array {
  const seconds = zeros(Float64Array, times.length);
  for (let i = 0; i < times.length; i++) seconds[i] = times[i]! / 1000;
  return seconds;
}

/** The labels that a selector's `=` matchers fix, unless a later matcher of the same label casts doubt on them. */
function absentLabels(arg: Expr): Labels {
  const selector = arg.kind === "range" ? arg.selector : arg;
  if (selector.kind !== "selector") return NO_LABELS;
  const fixed = new Map<string, string>();
  for (const { name, op, value } of selector.matchers) {
    if (op === "=" && !fixed.has(name)) fixed.set(name, value);
    else if (fixed.has(name)) fixed.set(name, "");
  }
  return withLabels(Object.fromEntries(fixed), { __name__: "" });
}

function absent(found: Column[], arg: Expr, { grid: { count } }: EvalContext): Column[] {
  const present = except(everyStep(count), anyPresent(found, count));
  return [{ labels: absentLabels(arg), values: zeros(Float64Array, count).fill(1), present }];
}

function timestamps(call: Call, context: EvalContext): Column[] {
  const arg = call.args[0]!;
  const steps = gridTimes(context.grid);
  // Only a bare selector tells when its sample was taken.
  const columns =
    arg.kind === "selector"
      ? selectInstant(arg, context, "times")
      : context.vector(arg).map((column) => ({ ...column, values: steps }));
  return dropNames(
    columns.map((column) => ({ ...column, values: toSeconds(column.values) })),
    call,
    context,
  );
}

function mapSamples(call: Call, context: EvalContext): Column[] {
  const [arg, ...params] = call.args;
  const columns = arg ? context.vector(arg) : [unlabelled(toSeconds(gridTimes(context.grid)))];
  const [first, second] = params.map((param) => context.scalar(param));
  // The one argument that may be left out is that of round(), which is then 1.
  const compute = OF_EACH_SAMPLE[call.name]!;
  const results = columns.map(({ labels, values, present }) => {
    const mapped = zeros(Float64Array, values.length);
    for (let i = 0; i < mapped.length; i++)
      if (present[i]) mapped[i] = compute(values[i]!, first?.[i] ?? 1, second?.[i] ?? 1);
    // clamp() gives nothing where its bounds cross.
    return {
      labels,
      values: mapped,
      present: second ? except(present, whereTrue(">", first!, second, present)) : present,
    };
  });
  return dropNames(results, call, context);
}

/** A call that gives a vector. */
export function evaluateCall(call: Call, context: EvalContext): Column[] {
  const arg = call.args[0]!;
  switch (call.name) {
    case "absent":
      return absent(context.vector(arg), arg, context);
    case "absent_over_time":
      return absent(evaluateOverTime(call, context), arg, context);
    case "histogram_fraction":
    case "histogram_quantile":
      return evaluateHistogram(call, context);
    case "label_join":
    case "label_replace":
      return evaluateLabelFunction(call, context);
    case "sort":
    case "sort_desc":
      return context.vector(arg).toSorted((a, b) => byValue(a.values[0]!, b.values[0]!, call.name === "sort" ? -1 : 1));
    case "timestamp":
      return timestamps(call, context);
    case "vector":
      return [unlabelled(context.scalar(arg))];
  }
  if (call.args.some(isRange)) return evaluateOverTime(call, context);
  if (!NATIVE_HISTOGRAM_FUNCTIONS.includes(call.name)) return mapSamples(call, context);
  context.vector(arg); // It may still fail.
  return [];
}

/** A call that gives a scalar. */
export function evaluateScalarCall({ name, args }: Call, context: EvalContext): Float64Array {
  if (name === "time") return toSeconds(gridTimes(context.grid));
  const { count } = context.grid;
  if (name === "pi") return zeros(Float64Array, count).fill(Math.PI);
  const result = zeros(Float64Array, count).fill(Number.NaN);
  const seen = zeros(Uint8Array, count);
  for (const { values, present } of context.vector(args[0]!)) {
    for (let i = 0; i < count; i++) {
      if (!present[i]) continue;
      result[i] = seen[i] ? Number.NaN : values[i]!;
      seen[i] = 1;
    }
  }
  return result;
}
