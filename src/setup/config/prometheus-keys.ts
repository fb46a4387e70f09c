import { z } from "zod";
import type { ConfigSection } from "./keys.js";
import { guessKey, pathKey } from "./keys.js";

const prometheus = z.strictObject({
  file: pathKey.optional(),
  job: z.string().optional().describe("The job_name that scrapes the server, if it is not the target's job."),
  guess: guessKey,
  version: z.literal([2, 3]).optional().describe("The major version. 3 by default."),
});

export const prometheusKeys = {
  prometheus: z
    .union([pathKey.transform((file): z.output<typeof prometheus> => ({ file })), prometheus])
    .optional()
    .describe("prometheus.yml, read for intervals, labels and metric relabelling."),
};

export interface StackSettings {
  /** prometheus.yml, and the intervals that it sets. */
  prometheus?: { file: string; intervals: { scrape?: number; evaluation?: number } };
}

export function readPrometheusSettings(
  { value, near }: ConfigSection<typeof prometheusKeys>,
  intervals: { scrape?: number; evaluation?: number },
): StackSettings {
  return { prometheus: value.prometheus?.file ? { file: near(value.prometheus.file), intervals } : undefined };
}
