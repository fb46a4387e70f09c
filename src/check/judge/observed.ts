// Did the wire, the monitor and the dashboard show what they should?
import type { Statuses } from "../../mcp/probe/check.js";
import type { Expectation } from "../../setup/scenario/plan.js";
import { type Decision, failure, listed } from "./ruling.js";
import type { Trial } from "./trial.js";

type Observable = Extract<Expectation, { kind: "status" | "outcome" | "verdict" | "panel" }>;

export function decideObserved(expectation: Observable, { seen, panels }: Trial): Decision {
  switch (expectation.kind) {
    case "status": {
      const wanted = Object.entries(expectation.status) as [keyof Statuses, boolean | null][];
      const wrong = wanted
        .filter(([name, value]) => seen.statuses[name] !== value)
        .map(([name, value]) => `${name} was ${seen.statuses[name] ?? "not checked"} (expected ${value})`);
      if (wrong.length === 0) return pass(listed(wanted.map(([name, value]) => `${name} was ${value}`)));
      return failure("unexpected", `${listed(wrong)}${seen.detail ? `: ${seen.detail}` : ""}`);
    }
    case "outcome": {
      if (seen.outcomes.includes(expectation.outcome)) return pass(`${expectation.outcome} was seen`);
      const instead = seen.outcomes.length > 0 ? `only ${listed(seen.outcomes, Infinity)}` : "nor any other";
      return failure("unexpected", `no layer saw the outcome ${expectation.outcome}, ${instead}`);
    }
    case "verdict": {
      if (seen.verdict === undefined) return failure("unexpected", "no agent was audited");
      const found = `the worst agent was ${seen.verdict}`;
      if (seen.verdict === expectation.verdict) return pass(found);
      return failure("unexpected", `${found}, not ${expectation.verdict}: ${seen.verdictReason}`);
    }
    case "panel": {
      const view = panels?.get(expectation.title);
      if (!view) return { status: "unknown", message: `the panel "${expectation.title}" was not observed` };
      return view.shows ? pass(view.message) : failure("hidden", `the panel hides the fault: ${view.message}`);
    }
  }
}

function pass(message: string): Decision {
  return { status: "pass", message };
}
