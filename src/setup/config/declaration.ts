// One entry under `metrics` in firedrill.yaml.

import { z } from "zod";
import { didYouMean } from "../../base/suggest.js";
import { OUTCOMES } from "../../mcp/protocol/outcome.js";
import type { BlindSide, LabelRule } from "../../model/metrics/family.js";
import { CLOSED, FIELDS, type Field, fieldNamedBy } from "../../model/metrics/fields.js";
import { UNTRIED } from "../../model/metrics/untried.js";
import { LAYERS } from "../../model/recording.js";
import { guessKey } from "./keys.js";

const FIELD_NAMES = Object.keys(FIELDS) as Field[];
export const METRIC_KINDS = ["count", "time", "size", "inflight", "status", "constant"] as const;

/** The keys that mean something only at some layers. */
export const LAYERS_OF_KEY: Record<BlindSide | "background", readonly string[]> = {
  is_error: ["handler"],
  hang_ups: ["edge", "http", "handler"],
  own_answers: ["edge"],
  background: ["http"],
};

/** A fraction fails here, and so is taken as it was typed: 1.10 stays 1.10. */
export const labelText = z.string("expected text");

export function oneOrMore<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.union([item.transform((one) => [one]), z.array(item).min(1)]);
}

/** A map whose keys are label names. */
export function byLabel<T>(value: z.ZodType<T>): z.ZodType<Record<string, T>> {
  return z.record(z.string(), value).superRefine((labels, context) => {
    for (const name of Object.keys(labels).filter((one) => one === "" || one.startsWith("__") || one === "le")) {
      context.addIssue({ code: "custom", path: [name], message: "this label name is reserved" });
    }
  });
}

const labelRule = z
  .union([labelText, z.record(z.string(), labelText)], "expected text, or a map from the outcome")
  .transform((written, context): LabelRule => {
    const refuseUnknown = (name: string, what: string, known: readonly string[], ...path: string[]): void => {
      if (known.includes(name)) return;
      context.addIssue({ code: "custom", path, message: `"${name}" is not ${what}. ${didYouMean(name, known)}` });
    };
    const fields = FIELD_NAMES.map((field) => `$${field}`);
    for (const text of typeof written === "string" ? [written] : Object.values(written)) {
      if (/^\$\w+$/.test(text)) refuseUnknown(text, "a field", fields);
    }
    if (typeof written === "string") return written;

    const { of = "$outcome", else: otherwise, ...cases } = written;
    const field = fieldNamedBy(of);
    const known = field && CLOSED[field];
    if (!/^\$\w+$/.test(of)) refuseUnknown(of, "a field", fields, "of");
    if (known) for (const key of Object.keys(cases)) refuseUnknown(key, `a value of ${of}`, known, key);
    if (otherwise === undefined) context.addIssue('needs an "else": the value for everything that it does not list');
    return { of: field!, cases, else: otherwise! };
  });

const PROBE_STATUS = "`true` or `false`.";
const ABOUT_FIELD: Record<Field, string> = {
  server: "The server's name.",
  environment: "The server's environment.",
  actor: "`agent` or `probe`.",
  method: "The JSON-RPC method.",
  tool: "The tool's name.",
  outcome: "How the request or probe ended.",
  cause: "The outcome, or else `is_error` or `unfit_arguments`.",
  verb: "The HTTP method.",
  http_status: "The HTTP status.",
  http_class: "The status class, such as 5xx.",
  error_code: "The JSON-RPC error code.",
  error_type: "OpenTelemetry's `error.type`.",
  refused: "`yes` for an unknown tool or invalid arguments.",
  mistake: "`yes` for invalid arguments.",
  protocol: "The MCP version.",
  transport: "The MCP transport.",
  replica: "The answering replica.",
  dependency: "The dependency's name.",
  client: "The client's name.",
  workflow: "The workflow's name.",
  vantage: "The probe's vantage point.",
  live: PROBE_STATUS,
  ready: PROBE_STATUS,
  contract_ok: PROBE_STATUS,
  synthetic_ok: PROBE_STATUS,
  finding: "The probe's kind of finding.",
  change: "The kind of catalog change.",
  verdict: "The convergence verdict.",
  decision: "An approval's decision.",
  deployment: "The process's deployment.",
  region: "The process's region.",
};

const outcomes = oneOrMore(z.enum(["failed", ...OUTCOMES]));
const conditions = z.strictObject({
  ...Object.fromEntries(
    FIELD_NAMES.map((field) => [field, oneOrMore(labelText).optional().describe(ABOUT_FIELD[field])]),
  ),
  outcome: outcomes.optional().describe(ABOUT_FIELD.outcome),
}) as z.ZodType<Partial<Record<Field, string[]>>>;

const layer = z.enum([...LAYERS, "workflow"]);
const number = z.number();

export const declarationSchema = z
  .strictObject({
    count: z
      .enum([...layer.options, "check"])
      .optional()
      .describe("Declares a counter of this layer's requests. `check` counts probes."),
    time: z
      .enum([...layer.options, "check"])
      .optional()
      .describe("Declares a histogram of this layer's durations. Name it without `_bucket`."),
    size: layer.optional().describe("Declares a histogram of this layer's response sizes, in bytes."),
    inflight: layer.optional().describe("Declares a gauge of this layer's unanswered requests."),
    status: z
      .enum(["live", "ready", "contract_ok", "synthetic_ok"])
      .optional()
      .describe("Declares a gauge of the last probe's or health check's status."),
    constant: number.optional().describe("Declares a gauge with this fixed value."),
    when: z
      .union([outcomes.transform((outcome) => ({ outcome }) as z.output<typeof conditions>), conditions])
      .optional()
      .describe(
        "Counts only these outcomes (`failed` means all but `ok`), or these field values, such as `http_class: 5xx`.",
      ),
    methods: oneOrMore(z.string())
      .optional()
      .describe("The JSON-RPC methods to count. Default: `tools/call` at the handler layer, and `all` elsewhere."),
    unknown_tools: z
      .boolean()
      .optional()
      .describe(
        "Whether the handler layer counts unknown tools and invalid arguments. Default: only if `when` or a label names `unknown_tool`.",
      ),
    is_error: z
      .enum(["failure", "success"])
      .optional()
      .describe("How the handler layer counts a returned `isError`. Default: success."),
    hang_ups: z
      .union([z.boolean(), z.literal("cancelled")], "expected true, false or cancelled")
      .optional()
      .describe(
        "Whether a caller's hang-up counts as a failure. With `cancelled`, only an MCP cancellation does. Default: false, unless the sample has a 499.",
      ),
    own_answers: z
      .boolean()
      .optional()
      .describe("Whether the edge layer counts the gateway's own answers. Default: false."),
    background: z
      .boolean()
      .optional()
      .describe(
        "Whether the http layer counts health checks and scrapes. Default: true, unless the sample shows otherwise.",
      ),
    labels: byLabel(labelRule)
      .nullable()
      .transform((labels) => labels ?? {})
      .optional()
      .describe("Each label's value: a constant, a `$field`, or a map with an `else`."),
    buckets: z
      .array(number)
      .min(1)
      .max(1000)
      .optional()
      .describe("The histogram's upper bounds. Default: the sample's, or else 0.005 to 10 seconds."),
    unit: z
      .enum(["s", "ms"])
      .optional()
      .describe("The unit of `time`. Default: ms if the name ends in `_ms`, `_millis` or `_milliseconds`, or else s."),
    values: z
      .strictObject({
        ok: number.describe("The value when healthy."),
        failed: number.describe("The value when failing."),
      })
      .optional()
      .describe("The values of a `status` gauge. Default: 1 and 0."),
    zero: z
      .boolean()
      .optional()
      .describe(
        "True if failure series start at 0, false if no series exists before use. Default: only a family with constant labels starts at 0.",
      ),
    untried: z
      .array(z.enum(UNTRIED))
      .optional()
      .describe("Failures that `calibrate` didn't try. A result that depends on one is `unknown`."),
    guess: guessKey,
    exporter: z
      .enum(["server", "monitor", "agent", "gateway"])
      .optional()
      .describe("The process that exports the family. Default: it follows from the layer."),
    target: byLabel(labelText)
      .optional()
      .describe("The family's target labels, if another job scrapes it. The server's relabelling then doesn't apply."),
  })
  .superRefine((declaration, context) => {
    const refuse = (message: string, ...path: string[]): void => context.addIssue({ code: "custom", path, message });
    const [kind, second] = METRIC_KINDS.filter((one) => declaration[one] !== undefined);
    if (!kind) refuse(`needs one of ${METRIC_KINDS.join(", ")}, such as "count: handler"`);
    if (second) refuse(`a metric can't be both ${kind} and ${second}`, second);
    const { buckets = [] } = declaration;
    if (buckets.some((bound, i) => i > 0 && bound <= buckets[i - 1]!)) refuse("must be in rising order", "buckets");
    for (const [key, layers] of Object.entries(LAYERS_OF_KEY)) {
      if (kind && key in declaration && !layers.includes(String(declaration[kind])))
        refuse(`goes only with the ${layers.join(" or ")} layer`, key);
    }
    const belongsTo = { buckets: ["time", "size"], unit: ["time"], values: ["status"] };
    for (const [key, kinds] of Object.entries(belongsTo)) {
      if (kind && key in declaration && !kinds.includes(kind)) refuse(`goes only with ${kinds.join(" or ")}`, key);
    }
  });

export type Declaration = z.output<typeof declarationSchema>;
