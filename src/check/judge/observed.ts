// Did the wire, the monitor and the dashboard show what they should?

import type { Statuses } from "../../mcp/probe/check.js";
import type { Expectation } from "../../setup/scenario/plan.js";
import type { Cause, CheckOutcome } from "./check-result.js";
import { failure } from "./check-result.js";
import type { RunRecord } from "./record.js";

type Observable = Extract<Expectation, { kind: "status" | "outcome" | "verdict" | "panel" }>;

export function checkObserved(expectation: Observable, { seen, panels }: RunRecord): CheckOutcome {
  const outcome = (kind: "outcome" | "verdict" | "panel", isMet: boolean, cause: Cause): CheckOutcome =>
    isMet ? { status: "pass", reason: { kind, isMet } } : failure(cause, { kind, isMet });
  switch (expectation.kind) {
    case "status": {
      const names = Object.keys(expectation.status) as (keyof Statuses)[];
      const wrong = names.filter((name) => seen.statuses[name] !== expectation.status[name]);
      const reason = { kind: "status", wrong } as const;
      if (wrong.length === 0) return { status: "pass", reason };
      // A fault that is shorter than the probe's interval can fall between two checks.
      const wasChecked = Object.values(seen.statuses).some((status) => status !== null);
      return wasChecked ? failure("unexpected", reason) : { status: "unknown", reason };
    }
    case "outcome":
      return outcome("outcome", seen.outcomes.includes(expectation.outcome), "unexpected");
    case "verdict":
      return outcome("verdict", seen.verdict === expectation.verdict, "unexpected");
    case "panel": {
      const view = panels?.get(expectation.title);
      if (!view || view.kind === "too_long") return { status: "unknown", reason: { kind: "panel", isMet: false } };
      return outcome("panel", view.kind === "moved", "hidden");
    }
  }
}
