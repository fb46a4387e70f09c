// What must hold for every fault. Each is tried as the first shipped scenario that uses it sets it up.
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { afterAll, describe, expect, test } from "vitest";
import { FAULTS } from "../../fakes/faults/all.js";
import { MINUTE } from "../../src/base/duration.js";
import { RecorderPool } from "../../src/record/pool.js";
import { referenceConfig } from "../../src/setup/config/load.js";
import { loadScenarios } from "../../src/setup/scenario/library.js";
import { planRuns } from "../../src/setup/scenario/runs.js";
import { ROOT } from "../support/cli.js";
import { eventsOf, rowsOf } from "../support/record.js";

/** Longer than the time between the probe's side checks, which alone meet some faults. */
const SPELL = 11 * MINUTE;

// A recording holds no headers, so it can't show a renamed one. Another scenario has the same fault.
const scenarios = loadScenarios([]).filter(({ name }) => name !== "challenge-renamed");
// The general faults have no scenario in the library.
const runs = planRuns([...scenarios, ...loadScenarios([join(ROOT, "examples/faults")])], referenceConfig(), 1);
const pool = new RecorderPool();
afterAll(() => pool.close());

function setupsFor(name) {
  const { setup } = runs.find((run) => run.setup.faults.some((fault) => fault.name === name)) ?? {};
  if (!setup) throw new Error(`no shipped scenario uses ${name}`);
  const index = setup.faults.findIndex((fault) => fault.name === name);
  const faults = setup.faults.map((fault) => ({
    ...fault,
    until: Math.min(fault.until, fault.at + SPELL),
    scope: { ...fault.scope, share: undefined },
  }));
  const world = { ...setup.world, rate: Math.min(setup.world.rate, 0.25) };
  const faulty = { ...setup, world, faults, duration: faults[index].until + SPELL + MINUTE };
  return { index, faulty, without: { ...faulty, faults: faults.toSpliced(index, 1) } };
}

function healthAtEnd(recording) {
  const isLate = ({ at }) => at > recording.duration - MINUTE;
  const tasks = rowsOf(recording, { layer: "workflow" }).filter(({ start }) => start > recording.duration - 5 * MINUTE);
  return {
    checks: eventsOf(recording, "check")
      .filter(isLate)
      .map(({ vantage, live, ready, contract_ok, synthetic_ok, outcome, protocol, tools_digest, findings }) =>
        [vantage, live, ready, contract_ok, synthetic_ok, outcome, protocol, tools_digest, findings].join(" "),
      )
      .sort(),
    verdicts: eventsOf(recording, "audit")
      .filter(isLate)
      .map(({ verdict }) => verdict),
    tasks: new Set(tasks.map(({ method, outcome }) => `${method} ${outcome}`)),
  };
}

describe.each([...FAULTS.keys()])("%s", (name) => {
  test("changes the wire, gives the same recording again, and leaves no trace once it has lifted", async () => {
    const { index, faulty, without } = setupsFor(name);
    const [first, second, healthy] = await Promise.all([faulty, faulty, without].map((setup) => pool.record(setup)));

    expect(first.touched[index]).toBeGreaterThan(0);
    const seen = ({ exchanges, events }) => ({ exchanges, events });
    expect(isDeepStrictEqual(seen(first), seen(healthy))).toBe(false);

    expect(isDeepStrictEqual(first, second)).toBe(true);

    expect(healthAtEnd(first).checks).not.toEqual([]);
    expect(healthAtEnd(first)).toEqual(healthAtEnd(healthy));
  });
});
