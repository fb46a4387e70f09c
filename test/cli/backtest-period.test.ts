import { expect, test } from "vitest";
import { readPeriod } from "../../src/cli/backtest/options.js";

test.each([
  [{ since: "2026-03-10T14:00" }, /--since cannot be/],
  [{ since: "2026-02-30" }, /--since cannot be/],
  [{ since: "2y" }, /longer than the limit of 400d/],
  [{ until: "2999-01-01" }, /in the future/],
])("a backtest refuses %j", (flags, message) => {
  expect(() => readPeriod(flags, {}, Date.UTC(2026, 2, 16))).toThrow(message);
});
