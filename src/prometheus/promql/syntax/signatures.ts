import { didYouMean } from "../../../base/suggest.js";
import type { ValueType } from "../ast.js";
import { experimental, PromqlError, type Span } from "../error.js";
import type { PrometheusMajor } from "../series.js";

export interface Signature {
  args: ValueType[];
  /** The last argument may be left out, or also repeated. */
  last?: "optional" | "repeated";
  returns?: "scalar";
}

const words = (text: string): string[] => text.split(/\s+/);

export const CALENDAR_FUNCTIONS = words("minute hour day_of_week day_of_month day_of_year days_in_month month year");
/** These ignore every float sample. */
export const NATIVE_HISTOGRAM_FUNCTIONS = words("avg count sum stddev stdvar").map((part) => `histogram_${part}`);

const FAMILIES: [string[], Signature][] = [
  [
    words(`abs absent acos acosh asin asinh atan atanh ceil cos cosh deg exp floor ln log10 log2 rad sgn sin sinh
      sort sort_desc sqrt tan tanh timestamp`),
    { args: ["vector"] },
  ],
  [NATIVE_HISTOGRAM_FUNCTIONS, { args: ["vector"] }],
  [CALENDAR_FUNCTIONS, { args: ["vector"], last: "optional" }],
  [words("changes delta deriv idelta increase irate rate resets"), { args: ["matrix"] }],
  [
    words("absent avg count last max min present stddev stdvar sum").map((kind) => `${kind}_over_time`),
    { args: ["matrix"] },
  ],
  [["clamp"], { args: ["vector", "scalar", "scalar"] }],
  [["clamp_max", "clamp_min"], { args: ["vector", "scalar"] }],
  [["histogram_fraction"], { args: ["scalar", "scalar", "vector"] }],
  [["histogram_quantile"], { args: ["scalar", "vector"] }],
  [["holt_winters"], { args: ["matrix", "scalar", "scalar"] }],
  [["label_join"], { args: ["vector", "string", "string", "string"], last: "repeated" }],
  [["label_replace"], { args: ["vector", "string", "string", "string", "string"] }],
  [["pi", "time"], { args: [], returns: "scalar" }],
  [["predict_linear"], { args: ["matrix", "scalar"] }],
  [["quantile_over_time"], { args: ["scalar", "matrix"] }],
  [["round"], { args: ["vector", "scalar"], last: "optional" }],
  [["scalar"], { args: ["vector"], returns: "scalar" }],
  [["vector"], { args: ["scalar"] }],
];

const FUNCTIONS = new Map(FAMILIES.flatMap(([names, signature]) => names.map((name) => [name, signature] as const)));

/** Each aggregation, and the type of its parameter if it takes one. */
export const AGGREGATIONS: ReadonlyMap<string, ValueType[]> = new Map<string, ValueType[]>([
  ...words("avg count group max min stddev stdvar sum").map((op): [string, ValueType[]] => [op, []]),
  ...words("bottomk quantile topk").map((op): [string, ValueType[]] => [op, ["scalar"]]),
  ["count_values", ["string"]],
]);

const EXPERIMENTAL = words(`double_exponential_smoothing end fill fill_left fill_right first_over_time
  histogram_quantiles info limit_ratio limitk mad_over_time max_of min_of range sort_by_label sort_by_label_desc start
  start_timestamp step ts_of_first_over_time ts_of_last_over_time ts_of_max_over_time ts_of_min_over_time`);

export function functionSignature(name: string, span: Span, major: PrometheusMajor): Signature {
  if (EXPERIMENTAL.includes(name.toLowerCase())) throw experimental(`${name}()`, span);
  const unknown = `unknown function with name "${name}"`;
  if (name === "holt_winters" && major === 3) {
    throw new PromqlError(unknown, span, "Prometheus 3 removed it. If you run version 2, use --prometheus 2.");
  }
  const signature = FUNCTIONS.get(name);
  if (signature) return signature;
  throw new PromqlError(unknown, span, didYouMean(name, [...FUNCTIONS.keys(), ...AGGREGATIONS.keys()]));
}
