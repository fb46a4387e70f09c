// The drill's webhook gets only a copy of a notification. Alertmanager's metrics show whether the pager took the original.

import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../../base/duration.js";
import { groupBy } from "../../base/memo.js";
import type { CaveatReason } from "../../check/judge/caveat.js";
import { type RequestCounts, requestCounts } from "../../prometheus/api/alertmanager.js";
import { labelKey } from "../../prometheus/promql/labels.js";
import type { SampledSeries } from "../../prometheus/scrape/exposition-line.js";
import type { ReceivedNotification } from "../stack/pager.js";
import type { DrillEvidence } from "./evidence.js";
import type { Preflight } from "./preflight.js";

/** A drill may end with the copy, while the pager is still answering. */
const SECONDS_FOR_A_PAGER = 5;

/** Undefined if the drill doesn't test delivery, or they cannot be read. */
export async function readRequestCounts({ options }: Preflight): Promise<RequestCounts | undefined> {
  if (!options.alertmanager || !options.webhook || options.upTo !== "receiver") return undefined;
  return requestCounts(options.alertmanager).catch(() => undefined);
}

/** Adds the counts to the evidence of a drill that is over. The webhook goes on adding to `heard`. */
export async function awaitOtherIntegrations(
  preflight: Preflight,
  evidence: DrillEvidence,
  before: RequestCounts | undefined,
  heard: readonly ReceivedNotification[],
): Promise<void> {
  const isAwaited = ({ receiver }: { receiver: string }): boolean =>
    whyCopyIsNoProof(preflight, evidence, receiver)?.kind === "integrations_unanswered";
  for (let waited = 0; ; waited++) {
    const after = await readRequestCounts(preflight);
    evidence.requestCounts = { before, after, copies: [...heard] };
    if (waited === SECONDS_FOR_A_PAGER || !evidence.heard.some(isAwaited)) return;
    await sleep(SECOND);
  }
}

/** Why the webhook's copy doesn't show that the receiver's other integrations got the notification. */
export function whyCopyIsNoProof(
  { routing, options }: Preflight,
  { requestCounts: counts, heard }: DrillEvidence,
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
  const added = (which: keyof RequestCounts, kind: string): number =>
    total(after[which], kind) - total(before[which], kind);
  const failed = others.filter((kind) => added("failed", kind) !== 0);
  if (failed.length > 0) return { kind: "integrations_failed", integrations: failed };
  // A request is counted when it ends, so one that hangs is in neither count.
  const isByReceiver = after.all.some(({ labels }) => labels.receiver_name !== undefined);
  const copies = counts.copies.filter((one) => !isByReceiver || one.receiver === receiver);
  const ours = new Set(copies.map(({ message }) => message)).size;
  const news = messagesWithNews(heard.filter((one) => one.receiver === receiver));
  const due = (kind: string): number => {
    const integrations = kinds.filter((one) => one === kind).length;
    return kind === "webhook" ? ours + news * (integrations - 1) : news * integrations;
  };
  const silent = others.filter((kind) => added("all", kind) < due(kind));
  return silent.length > 0 ? { kind: "integrations_unanswered", integrations: silent } : undefined;
}

/** How many told of an alert for the first time. Every integration gets those, whatever its `send_resolved`. */
function messagesWithNews(heard: ReceivedNotification[]): number {
  const firing = heard.filter(({ status }) => status === "firing");
  const byAlert = groupBy(firing, ({ labels }) => labelKey(labels));
  return new Set([...byAlert.values()].map(([first]) => first!.message)).size;
}
