import { dirname } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { EPOCH } from "../../../src/check/run/calendar.js";
import { loadMonitoring } from "../../../src/check/run/monitoring.js";
import { worstPhases } from "../../../src/check/run/phases.js";
import { measure } from "../../../src/model/metrics/measure.js";
import { evaluateRules } from "../../../src/prometheus/rules/evaluate.js";
import { evaluateWithPromtool } from "../../../src/real/promtool/backend.js";
import { RecorderPool } from "../../../src/record/pool.js";
import { referenceConfig } from "../../../src/setup/config/load.js";
import { loadScenarios, shippedScenarioNames } from "../../../src/setup/scenario/library.js";
import { planRuns } from "../../../src/setup/scenario/runs.js";
import { firedrill } from "../../support/cli.js";
import { has, tool } from "../../support/needs.js";
import { recorded } from "../../support/record.js";

describe.skipIf(!has.tools)("promtool", () => {
  const config = referenceConfig();
  const { ruleSet, only, past } = loadMonitoring(config, []);

  const pool = new RecorderPool();
  afterAll(() => pool.close());

  // The protocol version changes only a label, so scenarios take the versions in turn.
  test.each(shippedScenarioNames().map((name, i) => [name, i]))(
    "fires the same alerts at the same times in %s",
    async (name, i) => {
      const runs = planRuns(loadScenarios([name]), config, 1);
      const [{ run, recording, healthy }] = await recorded([runs[i % runs.length]], (setup) => pool.record(setup));
      const [phase] = worstPhases(run.plan.onset, config.intervals);
      const series = measure(recording, healthy, config, { epoch: EPOCH, phase: phase.scrape, past });
      const options = {
        start: EPOCH,
        end: EPOCH + run.plan.duration,
        interval: config.intervals.evaluation,
        phase: EPOCH + phase.evaluation,
        only,
      };
      const { alerts } = evaluateRules(ruleSet, series, options);
      expect(await evaluateWithPromtool(ruleSet, series, options, tool("promtool"))).toEqual({
        alerts,
        failures: [],
      });
      if (run.plan.expect.some(({ kind }) => kind === "told")) expect(alerts.some(({ firedAt }) => firedAt)).toBe(true);
    },
  );

  test("gives run the same result as a backend, as Prometheus 2", async () => {
    const args = ["run", "expired-credentials", "--prometheus", "2", "--json"];
    const real = await firedrill([...args, "--backend", "promtool"], { env: { PATH: dirname(tool("promtool", 2)) } });
    expect(real.code).toBe(0);
    expect(real.json.scenarios).toEqual((await firedrill(args)).json.scenarios);
  });
});

test("the promtool backend says so when there is no promtool", async () => {
  const { code, stderr } = await firedrill(["run", "healthy", "--backend", "promtool"], { env: { PATH: "" } });
  expect([code, stderr]).toEqual([2, expect.stringContaining("promtool")]);
});
