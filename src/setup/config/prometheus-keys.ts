import { z } from "zod";
import { type ConfigSection, guessKey, pathKey, vouchKey } from "./keys.js";

const prometheus = z.strictObject({
  file: pathKey
    .optional()
    .describe("prometheus.yml, a ConfigMap or Secret that holds it, or the operator's resources."),
  job: z.string().optional().describe("The job, ServiceMonitor or PodMonitor that scrapes the server."),
  guess: guessKey,
  version: z.literal([2, 3]).optional().describe("The major version of Prometheus. Default: 3."),
  rules: z
    .literal("elsewhere")
    .optional()
    .describe("Write `elsewhere` if another program, such as Thanos Ruler, evaluates the rules."),
  vouch: vouchKey,
});

export const serverPrometheus = prometheus.pick({ job: true, guess: true, vouch: true });

export const prometheusKeys = {
  prometheus: z
    .union([pathKey.transform((file): z.output<typeof prometheus> => ({ file })), prometheus])
    .optional()
    .describe("Prometheus's own config, as a path or with these keys."),
};

/** The keys of other sections that bear on this one. */
interface OtherKeys {
  target?: Record<string, unknown> | undefined;
  sample?: string[] | undefined;
  intervals?: { scrape?: number | undefined; evaluation?: number | undefined } | undefined;
  pipeline?: string | undefined;
}

export type PrometheusSection = ConfigSection<typeof prometheusKeys> & { value: OtherKeys };

/** What the user says of their Prometheus. */
export interface StatedStack {
  file?: string;
  job?: string;
  /** The labels under `target`. */
  target: Record<string, string>;
  hasRulesElsewhere: boolean;
  /** Undefined if they left it out. */
  pipeline?: string;
  vouched: string[];
  samples: string[];
  intervals: NonNullable<OtherKeys["intervals"]>;
}

export interface StackSettings {
  stack: StatedStack;
  /** The file under `prometheus`, and the intervals that hold with it. */
  prometheus?: { file: string; intervals: { scrape?: number; evaluation?: number } };
}

export function readStatedStack({ value, near }: PrometheusSection): StatedStack {
  const { file, job, rules, vouch = [] } = value.prometheus ?? {};
  const labels = Object.entries(value.target ?? {}).filter(
    (label): label is [string, string] => typeof label[1] === "string",
  );
  return {
    file: file && near(file),
    job,
    target: Object.fromEntries(labels.filter(([name]) => name !== "guess")),
    hasRulesElsewhere: rules === "elsewhere",
    pipeline: value.pipeline,
    vouched: vouch,
    samples: (value.sample ?? []).map(near),
    intervals: value.intervals ?? {},
  };
}

export function readPrometheusSettings(
  section: PrometheusSection,
  intervals: { scrape?: number; evaluation?: number },
): StackSettings {
  const stack = readStatedStack(section);
  return { stack, prometheus: stack.file ? { file: stack.file, intervals } : undefined };
}
