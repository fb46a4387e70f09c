// firedrill.yaml as it is written. The descriptions are what an editor shows.

import { z } from "zod";
import { LIMITS } from "../../base/limits.js";
import { duration, formatKey } from "../../base/validate.js";
import { alertmanagerKeys } from "./alertmanager.js";
import { backtestKeys } from "./backtest.js";
import { byLabel, declarationSchema, labelText, oneOrMore } from "./declaration.js";
import { drillKeys } from "./drill.js";
import { exporterSchema } from "./exporters.js";
import { guessKey, INTERVAL_RANGE, isInterval, pathKey } from "./keys.js";
import { platformKeys } from "./platform.js";
import { policyKeys } from "./policy.js";
import { prometheusKeys, serverPrometheus } from "./prometheus-keys.js";
import { worldKeys } from "./world.js";

/** It stands in file names, and before a slash in reports. */
const SERVER_NAME = /^[a-z\d][\w-]*$/i;

const interval = duration.refine(isInterval, INTERVAL_RANGE).optional();

const guessedProfile = z.strictObject({
  name: z.enum(["reference", "otel", "monitor"]).describe("The profile's name."),
  guess: guessKey,
});
const profile = z.union([
  guessedProfile.shape.name.transform((name): z.output<typeof guessedProfile> => ({ name })),
  guessedProfile,
]);

const oneServer = z.strictObject({
  format: formatKey.describe("The file's format, which is 1."),
  rules: oneOrMore(pathKey)
    .optional()
    .describe("Rule files, folders or globs. Default: the reference monitoring's rules."),
  ...alertmanagerKeys,
  ...prometheusKeys,
  intervals: z
    .strictObject({
      scrape: interval.describe("The scrape interval."),
      evaluation: interval.describe("The rule evaluation interval."),
      probe: interval.describe("The time between probes."),
    })
    .optional()
    .describe("Each is from 1s to 30m. Default: the value in prometheus.yml, or else 1m."),
  server: pathKey
    .optional()
    .describe(
      "What the fake is built from: a manifest, a catalog, a fake's definition or a shipped fake's name. A scenario's own `server` wins.",
    ),
  target: byLabel(labelText)
    .optional()
    .describe(
      "The server's target labels, and perhaps `guess: true`. Default: those in prometheus.yml, or else `job: mcp-server`.",
    ),
  replica_labels: byLabel(z.array(labelText).min(1))
    .optional()
    .describe("Target labels that differ between replicas, such as `pod: [mcp-a, mcp-b]`."),
  ...worldKeys,
  ...platformKeys,
  ...policyKeys,
  ...drillKeys,
  ...backtestKeys,
  server_labels: oneOrMore(z.string())
    .optional()
    .describe("The labels that tell two servers apart in `beside`. Default: server and workflow."),
  profiles: z
    .union([profile.transform((one) => [one]), z.array(profile)])
    .optional()
    .describe("Shipped sets of metric families. Default: `reference`, unless `metrics` is given."),
  sample: oneOrMore(pathKey)
    .optional()
    .describe("Saved copies of the server's /metrics. Declared families must agree with them."),
  metrics: z
    .record(z.string(), declarationSchema)
    .nullish()
    .describe("Your metric families by name, and what each one measures."),
  unrelated: z.array(z.string()).optional().describe("Sampled families that no fault affects, such as `process_*`."),
  exporters: z
    .record(z.string().min(1), exporterSchema)
    .optional()
    .describe("Your own exporters by name. The live backend starts them and points them at the fake."),
  left_out: z.array(pathKey).optional().describe("What `init` could not use. No run passes while anything is listed."),
  baseline: pathKey.optional().describe("The file of known gaps."),
  dashboard: pathKey.optional().describe("A Grafana dashboard, for scenarios that expect a panel."),
});

const serverEntry = oneServer
  .omit({ format: true, rules: true, alertmanager: true, left_out: true, baseline: true, backtest: true })
  .extend({ prometheus: serverPrometheus.optional().describe("This server's job in the shared Prometheus.") });

export const configSchema = oneServer.extend({
  servers: z
    .record(z.string(), serverEntry)
    .superRefine((servers, context) => {
      const names = Object.keys(servers);
      if (names.length === 0 || names.length > LIMITS.servers)
        context.addIssue(`needs from 1 to the limit of ${LIMITS.servers} entries`);
      for (const name of names.filter((one) => !SERVER_NAME.test(one)))
        context.addIssue({
          code: "custom",
          path: [name],
          message: "a server's name may have letters, digits, _ and -",
        });
    })
    .optional()
    .describe("Servers that share these rules and routes, by name."),
});

export type ConfigFile = z.output<typeof configSchema>;
