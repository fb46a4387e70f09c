// Where the server runs, and how its metrics get to Prometheus.

import { z } from "zod";
import type { Metrics, PlatformSeries } from "../../model/metrics/metrics.js";
import { PIPELINES } from "../../model/metrics/metrics.js";
import type { Labels } from "../../prometheus/promql/series.js";
import { byLabel, labelText } from "./declaration.js";
import { globRegex } from "./glob.js";
import type { ConfigSection } from "./keys.js";
import { guessKey } from "./keys.js";

const labels = byLabel(labelText);

export const platformKeys = {
  pipeline: z.enum(PIPELINES).optional().describe("How the server's metrics reach Prometheus. Default: scraped."),
  platform: z
    .union([
      z.literal("none").transform(() => ({})),
      z.strictObject({
        kubernetes: labels
          .refine((given) => "deployment" in given, "needs the name of the server's `deployment`")
          .optional()
          .describe("The `deployment` and other labels of the server's kube-state-metrics series."),
        blackbox: labels.optional().describe("The labels of the server's `probe_success` series."),
        guess: guessKey,
      }),
    ])
    .optional()
    .describe("Which kube_* and probe_* series are about this server, or `none`."),
  absent: z
    .array(z.string())
    .optional()
    .describe("Metrics that normally have no series, such as one that marks a maintenance window."),
};

export interface PlatformSection {
  kubernetes?: Labels | undefined;
  blackbox?: Labels | undefined;
  guess?: boolean | undefined;
}

export function readPlatform({
  value,
}: ConfigSection<typeof platformKeys>): Pick<Metrics, "pipeline" | "platform" | "isAbsent"> {
  const absent = (value.absent ?? []).map(globRegex);
  return {
    pipeline: value.pipeline ?? "scraped",
    platform: value.platform && platformSeries(value.platform),
    isAbsent: (name) => absent.some((glob) => glob.test(name)),
  };
}

function platformSeries({ kubernetes, blackbox }: PlatformSection): PlatformSeries[] {
  const series = (name: string, follows: PlatformSeries["follows"], given: Labels): PlatformSeries => ({
    labels: { __name__: name, ...given },
    follows,
  });
  const probe = blackbox ? [series("probe_success", "reachable", blackbox)] : [];
  if (!kubernetes) return probe;
  const { deployment, container, ...shared } = kubernetes;
  const [ofDeployment, ofPod] = [
    { ...shared, deployment: deployment! },
    { ...shared, pod: deployment! },
  ];
  return [
    ...probe,
    series("kube_deployment_spec_replicas", "desired", ofDeployment),
    series("kube_deployment_status_replicas", "desired", ofDeployment),
    series("kube_deployment_status_replicas_available", "available", ofDeployment),
    series("kube_deployment_status_replicas_ready", "available", ofDeployment),
    series("kube_deployment_status_replicas_unavailable", "unavailable", ofDeployment),
    series("kube_pod_status_ready", "pod_ready", { ...ofPod, condition: "true" }),
    series("kube_pod_status_ready", "pod_unready", { ...ofPod, condition: "false" }),
    series("kube_pod_container_status_restarts_total", "pod_restarts", { ...ofPod, ...(container && { container }) }),
  ];
}
