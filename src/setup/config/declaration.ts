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

const outcomes = oneOrMore(z.enum(["failed", ...OUTCOMES]));
const conditions = z.strictObject({
  ...Object.fromEntries(FIELD_NAMES.map((field) => [field, oneOrMore(labelText).optional()])),
  outcome: outcomes.optional(),
}) as z.ZodType<Partial<Record<Field, string[]>>>;

const layer = z.enum([...LAYERS, "workflow"]);
const number = z.number();

export const declarationSchema = z
  .strictObject({
    count: z
      .enum([...layer.options, "check"])
      .optional()
      .describe("A counter of what this layer sees, or of checks."),
    time: z
      .enum([...layer.options, "check"])
      .optional()
      .describe("A histogram of durations at this layer."),
    size: layer.optional().describe("A histogram of response sizes at this layer, in bytes."),
    inflight: layer.optional().describe("A gauge of what this layer has taken and not yet answered."),
    status: z
      .enum(["live", "ready", "contract_ok", "synthetic_ok"])
      .optional()
      .describe("A gauge of a health check's or a probe's last result."),
    constant: number.optional().describe("A gauge that no fault moves, such as a build's info."),
    when: z
      .union([outcomes.transform((outcome) => ({ outcome }) as z.output<typeof conditions>), conditions])
      .optional()
      .describe("Sees only these outcomes (`failed` is all but ok), or only these values of other fields."),
    methods: oneOrMore(z.string())
      .optional()
      .describe("The JSON-RPC methods that it sees, or `all`. By default the handler layer sees only tools/call."),
    unknown_tools: z
      .boolean()
      .optional()
      .describe("True if the handler layer sees calls to a tool that doesn't exist, or with arguments that don't fit."),
    is_error: z
      .enum(["failure", "success"])
      .optional()
      .describe(
        "At the handler layer: how it counts a tool that returns `isError` and raises nothing. Default success.",
      ),
    hang_ups: z
      .union([z.boolean(), z.literal("cancelled")], "expected true, false or cancelled")
      .optional()
      .describe(
        "True if it counts a request as failed when the caller hangs up. `cancelled` if only a cancellation ends it. Default false.",
      ),
    own_answers: z
      .boolean()
      .optional()
      .describe("At the edge layer: true if it counts what the gateway answers without forwarding. Default false."),
    background: z
      .boolean()
      .optional()
      .describe(
        "At the http layer: whether it counts health checks and scrapes. Default: unless the sample shows not.",
      ),
    labels: byLabel(labelRule)
      .nullable()
      .transform((labels) => labels ?? {})
      .optional()
      .describe("For each label: a constant, a $field, or a map from the outcome with an `else`."),
    buckets: z.array(number).min(1).max(1000).optional().describe("Upper bounds. The sample's, if there is one."),
    unit: z.enum(["s", "ms"]).optional().describe("Of `time`. By default ms if the name says so, else s."),
    values: z.strictObject({ ok: number, failed: number }).optional().describe("Of `status`, if not 1 and 0."),
    zero: z.boolean().optional().describe("True if the series of failures exist at 0 before the first one."),
    untried: z
      .array(z.enum(UNTRIED))
      .optional()
      .describe("Failures of which nobody knows how it counts them. A result that turns on one is unknown."),
    guess: guessKey,
    exporter: z.enum(["server", "monitor", "agent", "gateway"]).optional().describe("The process that holds it."),
    target: byLabel(labelText).optional().describe("Its target labels, if another scrape job brings it."),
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
