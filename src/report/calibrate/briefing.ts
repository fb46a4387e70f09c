// What a calibration is about to do.

import { formatDuration } from "../../base/duration.js";
import { listed } from "../../base/words.js";
import type { CalibrationPlan } from "../../real/calibrate/plan.js";

/** A query may hold a secret. */
const shown = (url: string): string => new URL(url).origin + new URL(url).pathname;

/** `file` is the config to update, if any. */
export function calibrationBriefing(plan: CalibrationPlan, file: string | undefined): Record<string, string[]> {
  const { options, calls, isCallGiven, unfitCall, unknownTool } = plan;
  const { target, pages, failingCall, raisingCall, dependency, includeWrites, timeLimit } = options;
  const madeUp = calls.slice(isCallGiven ? 1 : 0).map(({ tool }) => tool);
  const lines: Record<string, (string | false | undefined)[]> = {
    Server: [shown(target.url!)],
    Reads: pages.map(({ url, isGateways }) => `${shown(url)}${isGateways ? ", the gateway's" : ""}`),
    Calls: [
      isCallGiven && calls[0]!.tool,
      madeUp.length > 0 && `${listed(madeUp)}: read-only, with made-up arguments`,
      failingCall && `${failingCall.tool}, to return isError`,
      raisingCall && `${raisingCall.tool}, to raise an error`,
      unfitCall && `${unfitCall.tool}, with arguments that don't fit`,
      `${unknownTool}, which doesn't exist`,
    ],
    Sends: ["under 200 requests in all, some with a malformed body or a wrong token"],
    Faults: dependency
      ? [
          `${shown(dependency)} hangs three times, for at most ${formatDuration(timeLimit)}, and then answers 503 for a moment`,
          "These faults affect everyone who uses the proxy.",
          includeWrites ? "Writes are held too." : "A write may be refused, but is never held.",
        ]
      : [],
    Writes: [file ? `${file}, and beside it the scrape and the catalog` : "nothing"],
    Warning: ["These failures are real. A server that is watched may alert on them."],
  };
  return Object.fromEntries(
    Object.entries(lines).map(([heading, all]) => [heading, all.filter((line) => typeof line === "string")]),
  );
}
