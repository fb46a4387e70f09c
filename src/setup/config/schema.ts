// firedrill.yaml as it is written. The descriptions are what an editor shows.
import { z } from "zod";
import { formatDuration, HOUR, MINUTE, SECOND } from "../../base/duration.js";
import { duration, formatKey } from "../../base/validate.js";
import { STEADY_WINDOW } from "../../model/recording.js";
import { byLabel, declarationSchema, labelText, oneOrMore } from "./declaration.js";
import { exporterSchema } from "./exporters.js";

const path = z.string().min(1);
const positive = duration.refine((ms) => ms > 0, "must be longer than 0");

export const INTERVAL_RANGE = `must be from 1s to ${formatDuration(STEADY_WINDOW)}`;
export const isInterval = (ms: number): boolean => ms >= SECOND && ms <= STEADY_WINDOW;
const interval = duration.refine(isInterval, INTERVAL_RANGE).optional();

const PER = { s: SECOND, sec: SECOND, second: SECOND, m: MINUTE, min: MINUTE, minute: MINUTE, h: HOUR, hour: HOUR };
const RATE = new RegExp(`^(\\d+(?:\\.\\d+)?) ?/ ?(${Object.keys(PER).join("|")})$`);
const NOT_A_RATE = "expected calls with their unit, such as 2/s or 30/m";

export const rateSchema = z
  .string(NOT_A_RATE)
  .regex(RATE, NOT_A_RATE)
  .transform((text) => {
    const [, calls, unit] = RATE.exec(text)!;
    return (Number(calls) * SECOND) / PER[unit as keyof typeof PER];
  })
  .refine((rate) => rate > 0 && rate <= 1e6, "must be above 0, and at most 1000000/s");

const carried = z.array(z.string());

const urgency = z.strictObject({
  labels: byLabel(oneOrMore(labelText))
    .refine((labels) => Object.keys(labels).length > 0, "needs a label, such as severity")
    .optional()
    .describe("An alert has this urgency when, for each label here, it has one of the values."),
  within: positive.optional().describe("From a fault's start to the notification."),
  receiver: z
    .union([
      z.string().transform((name) => ({ service: name, workflow: name })),
      z.strictObject({ service: z.string(), workflow: z.string() }),
    ])
    .optional()
    .describe("The Alertmanager receiver of both owners, or of each."),
  carries: z
    .union([
      carried.transform((names) => ({ service: names, workflow: names })),
      z.strictObject({ service: carried.optional(), workflow: carried.optional() }),
    ])
    .optional()
    .describe("The labels or annotations that every such notification must hold, for both owners or for each."),
});

const page = urgency.extend({
  once: z.boolean().optional().describe("One fault may page each owner only once, and open no ticket meanwhile."),
});

const addedExpectation = z.strictObject({
  panel: z.string().optional().describe("The title of a dashboard panel on which the fault must show."),
  labels: byLabel(labelText).optional().describe("Labels that its first alert must have."),
  carries: carried.optional().describe("Labels or annotations that its first notification must hold."),
  within: positive.optional().describe("A tighter deadline for its first notification."),
  beside: z
    .string()
    .regex(/^[\w-]+$/, "expected a shipped scenario's name")
    .optional()
    .describe("A shipped scenario that a second server goes through meanwhile."),
});

const prometheus = z.strictObject({
  file: path.optional(),
  job: z.string().optional().describe("The job_name that scrapes the server, if it is not the target's job."),
  version: z.literal([2, 3]).optional().describe("The major version. 3 by default."),
});

export const configSchema = z.strictObject({
  format: formatKey,
  rules: oneOrMore(path).optional().describe("Rule files, folders or globs. Without it, the reference rules."),
  alertmanager: path.optional().describe("The Alertmanager config. Without it, your rules' chain ends at the firing."),
  prometheus: z
    .union([path.transform((file): z.output<typeof prometheus> => ({ file })), prometheus])
    .optional()
    .describe("prometheus.yml, read for intervals, labels and metric relabelling."),
  intervals: z
    .strictObject({ scrape: interval, evaluation: interval, probe: interval })
    .optional()
    .describe("Each defaults to prometheus.yml's, else 1m."),
  server: path.optional().describe("A manifest, a catalog, a fake's definition, or a shipped fake's name."),
  target: byLabel(labelText).optional().describe("The labels that Prometheus gives every series, and `up`."),
  traffic: z
    .strictObject({ rate: rateSchema.optional(), latency: positive.optional() })
    .optional()
    .describe("The healthy load: 2/s and 80ms by default."),
  page: page.optional().describe("By default, severity page or critical, within 15m."),
  ticket: urgency.optional().describe("By default, severity ticket or warning, within 1h."),
  scenarios: z
    .array(path)
    .min(1, "needs at least one entry")
    .optional()
    .describe("What `run` plays when it is given none: names, files or folders. The shipped library by default."),
  skip: z
    .array(z.string())
    .optional()
    .describe("Scenarios, families or groups to leave out of those, such as oauth or thresholds."),
  alerts: z.record(z.string(), z.string()).optional().describe("For a scenario, the alert that must catch it."),
  expect: z.record(z.string(), addedExpectation).optional().describe("For a scenario, what else you expect of it."),
  server_labels: oneOrMore(z.string())
    .optional()
    .describe("For `beside`: the labels that tell two servers apart. By default, server and workflow."),
  profiles: z
    .union([z.enum(["reference", "otel"]).transform((one) => [one]), z.array(z.enum(["reference", "otel"]))])
    .optional()
    .describe("Shipped metric families. `reference` if neither this nor `metrics` is given."),
  sample: oneOrMore(path).optional().describe("A real scrape: the truth about names, labels and buckets."),
  metrics: z.record(z.string(), declarationSchema).nullish().describe("Your own metrics, and what each one measures."),
  unrelated: z
    .array(z.string())
    .optional()
    .describe("Sampled metrics that no fault moves, such as process_*. Their rules are out of scope."),
  exporters: z
    .record(z.string().min(1), exporterSchema)
    .optional()
    .describe("Your own monitors, as commands. The live backend points each at the fake, and scrapes it."),
  baseline: path.optional().describe("The file of known gaps."),
  dashboard: path.optional().describe("A Grafana dashboard, for scenarios that expect a panel."),
});

export type ConfigFile = z.output<typeof configSchema>;
