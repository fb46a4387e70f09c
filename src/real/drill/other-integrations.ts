// The drill's webhook gets only a copy of a notification. Alertmanager's metrics show whether the pager took the original.

import type { CaveatReason } from "../../check/judge/caveat.js";
import { failedRequests } from "../../prometheus/api/alertmanager.js";
import type { SampledSeries } from "../../prometheus/scrape/exposition-line.js";
import type { DrillEvidence } from "./evidence.js";
import type { Preflight } from "./preflight.js";

/** Undefined if the drill doesn't test delivery, or they cannot be read. */
export async function readFailedRequests({ options }: Preflight): Promise<SampledSeries[] | undefined> {
  if (!options.alertmanager || !options.webhook || options.upTo !== "receiver") return undefined;
  return failedRequests(options.alertmanager).catch(() => undefined);
}

/** Why the webhook's copy doesn't show that the receiver's other integrations got the notification. */
export function whyCopyIsNoProof(
  { routing, options }: Preflight,
  { failedRequests: counts, heard }: DrillEvidence,
  receiver: string,
): CaveatReason | undefined {
  if (!counts || options.upTo !== "receiver" || !heard.some((one) => one.receiver === receiver)) return undefined;
  const kinds = routing?.receivers.get(receiver)?.integrations.map(({ kind }) => kind) ?? [];
  const others = [...new Set(kinds.filter((_, i) => i !== kinds.indexOf("webhook")))];
  if (others.length === 0) return undefined;
  const { before, after } = counts;
  if (!before || !after) return { kind: "integrations_unseen", integrations: others };
  // Without the feature `receiver-name-in-metrics`, one count covers every receiver.
  const total = (series: SampledSeries[], kind: string): number =>
    series
      .filter(({ labels }) => labels.integration === kind && (labels.receiver_name ?? receiver) === receiver)
      .reduce((sum, { value }) => sum + value, 0);
  const failed = others.filter((kind) => total(after, kind) !== total(before, kind));
  return failed.length > 0 ? { kind: "integrations_failed", integrations: failed } : undefined;
}
