// How much of the agents' work a fault spoils, and where that can be seen. It orders gaps, and decides nothing.

import { memo } from "../../base/memo.js";
import type { Recording } from "../../model/recording.js";
import { keptWith } from "../../record/origin.js";
import type { RecordedRun } from "../run/recorded-run.js";

/** From the inside out. */
const LAYERS = ["handler", "http", "edge", "client"] as const;

export interface Impact {
  /** Of the agents' requests during the fault, the share that fail because of it. */
  share: number;
  /** The innermost layer that sees most of those fail. Where none fails, whatever else notices. */
  seenAt: (typeof LAYERS)[number] | "probe" | "agent" | "timing";
}

/** A smaller rise is the luck of the traffic. */
const LEAST_SHARE = 0.001;

export function impactOf(run: RecordedRun): Impact {
  return keptWith([run.recording, run.healthy], ["impact", run.plan, run.seen.verdict], () => findImpact(run));
}

function findImpact({ recording, healthy, plan, seen }: RecordedRun): Impact {
  const [run, usual] = [failureShares(recording, plan.onset, plan.lifted ?? plan.duration), usualShares(healthy)];
  const rise = (layer: string): number => (run.get(layer) ?? 0) - (usual.get(layer) ?? 0);
  const share = Math.max(0, rise("client"));
  if (share >= LEAST_SHARE)
    return { share: Number(share.toFixed(3)), seenAt: LAYERS.find((layer) => rise(layer) >= share / 2)! };
  const isNoticed = recording.events.some(
    (event) => event.type === "capability_change" || (event.type === "check" && event.outcome !== "ok"),
  );
  const isAgents = rise("workflow") >= LEAST_SHARE || (seen.verdict ?? "converged") !== "converged";
  return { share: 0, seenAt: isAgents && !isNoticed ? "agent" : isNoticed ? "probe" : "timing" };
}

const usualShares = memo((healthy: Recording) => failureShares(healthy, 0, healthy.duration), new WeakMap());

/** For each layer, the agents' failures there, as a share of all that the agents asked for. */
function failureShares({ exchanges }: Recording, from: number, to: number): Map<string, number> {
  const { kinds, kind, start, weight } = exchanges;
  const counts = new Float64Array(kinds.length);
  for (let row = 0; row < kind.length; row++)
    if (start[row]! >= from && start[row]! < to) counts[kind[row]!]! += weight[row]!;
  const failed = new Map<string, number>();
  let asked = 0;
  for (const [index, { actor, layer, outcome, ending }] of kinds.entries()) {
    if (actor !== "agent") continue;
    if (layer === "client") asked += counts[index]!;
    // A server need not learn that its caller hung up.
    if (outcome !== "ok" && ending !== "hang_up") failed.set(layer, (failed.get(layer) ?? 0) + counts[index]!);
  }
  return new Map([...failed].map(([layer, count]) => [layer, count / Math.max(1, asked)]));
}
