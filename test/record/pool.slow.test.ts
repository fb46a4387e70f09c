import { expect, onTestFinished, test } from "vitest";
import { RecorderPool } from "../../src/record/pool.js";
import { runsOf } from "../support/record.js";

const [{ setup }] = runsOf("protocols: [2026-07-28]\nagents: [{}]\nexpect: [quiet]");

test("each set-up gets its own recording, though a worker fails with others at hand", async () => {
  const pool = new RecorderPool();
  onTestFinished(() => pool.close());
  const setups = Array.from({ length: 40 }, (_, i) => ({ ...setup, duration: 1000 * (i + 1) }));
  setups[1].faults = [{ name: "no-such-fault", options: {}, scope: {}, at: 0, until: 1 }];
  const results = await Promise.allSettled(setups.map((one) => pool.record(one)));
  expect(results.map(({ value }) => value?.duration)).toEqual(
    setups.map(({ duration }) => duration).with(1, undefined),
  );
});
