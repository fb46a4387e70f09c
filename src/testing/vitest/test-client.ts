import { describe, test } from "vitest";
import { explain } from "../account.js";
import type { ClientAdapter } from "../client/adapter.js";
import { type ClientOptions, checkClientIn } from "../client/check.js";
import { CONVERGENCE_SCENARIOS } from "../client/trial.js";
import { selectScenarios } from "../scenario.js";
import { expectPass, PATIENCE } from "./expect-pass.js";

/** One test for each scenario, on each era that the client speaks. It fails where a sound client would have done better. */
export function testClient(adapter: ClientAdapter, options: ClientOptions = {}): void {
  const origin = new Error();
  const scenarios = selectScenarios(options.scenarios ?? CONVERGENCE_SCENARIOS);
  // Never at once: a team's client may keep its registry in a module.
  describe(adapter.name, { concurrent: false, timeout: PATIENCE }, () => {
    for (const scenario of scenarios) {
      test(scenario.name, async ({ annotate, expect }) => {
        for (const result of await checkClientIn([scenario], adapter, options)) {
          expectPass(result, origin, expect);
          await annotate(explain(result), result.verdict === "converged" ? "notice" : "warning");
        }
      });
    }
  });
}
