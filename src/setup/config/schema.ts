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

const guessedProfile = z.strictObject({ name: z.enum(["reference", "otel", "monitor"]), guess: guessKey });
const profile = z.union([
  guessedProfile.shape.name.transform((name): z.output<typeof guessedProfile> => ({ name })),
  guessedProfile,
]);

const oneServer = z.strictObject({
  format: formatKey,
  rules: oneOrMore(pathKey).optional().describe("Rule files, folders or globs. Without it, the reference rules."),
  ...alertmanagerKeys,
  ...prometheusKeys,
  intervals: z
    .strictObject({ scrape: interval, evaluation: interval, probe: interval })
    .optional()
    .describe("Each defaults to prometheus.yml's, else 1m."),
  server: pathKey.optional().describe("A manifest, a catalog, a fake's definition, or a shipped fake's name."),
  target: byLabel(labelText).optional().describe("The labels that Prometheus gives every series, and `up`."),
  replica_labels: byLabel(z.array(labelText).min(1))
    .optional()
    .describe("Each replica's value of the target labels in which they differ, such as pod."),
  ...worldKeys,
  ...platformKeys,
  ...policyKeys,
  ...drillKeys,
  ...backtestKeys,
  server_labels: oneOrMore(z.string())
    .optional()
    .describe("For `beside`: the labels that tell two servers apart. By default, server and workflow."),
  profiles: z
    .union([profile.transform((one) => [one]), z.array(profile)])
    .optional()
    .describe("Shipped metric families. `reference` if neither this nor `metrics` is given."),
  sample: oneOrMore(pathKey).optional().describe("A real scrape: the truth about names, labels and buckets."),
  metrics: z.record(z.string(), declarationSchema).nullish().describe("Your own metrics, and what each one measures."),
  unrelated: z.array(z.string()).optional().describe("Sampled metrics that no fault moves, such as process_*."),
  exporters: z
    .record(z.string().min(1), exporterSchema)
    .optional()
    .describe("Your own monitors, as commands. The live backend points each at the fake, and scrapes it."),
  left_out: z
    .array(pathKey)
    .optional()
    .describe("Files of the chain that `init` could not use. While any is listed, no run can pass."),
  baseline: pathKey.optional().describe("The file of known gaps."),
  dashboard: pathKey.optional().describe("A Grafana dashboard, for scenarios that expect a panel."),
});

const serverEntry = oneServer
  .omit({ format: true, rules: true, alertmanager: true, left_out: true, baseline: true, backtest: true })
  .extend({ prometheus: serverPrometheus.optional().describe("Its job, in the shared Prometheus.") });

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
    .describe("Several servers that share these rules and routes, by name. Each has the keys that describe it."),
});

export type ConfigFile = z.output<typeof configSchema>;
