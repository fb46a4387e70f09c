import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { DAY, HOUR, MINUTE } from "../../../src/base/duration.js";
import { isDuring } from "../../../src/prometheus/routing/calendar.js";
import { distinctPeriods } from "../../../src/prometheus/routing/periods.js";
import { sample, timeSpec } from "./generate.js";
import { hook, load, MONDAY } from "./support.js";

const using = (intervals) =>
  load({
    route: { receiver: "a", routes: Object.keys(intervals).map((name) => ({ mute_time_intervals: [name] })) },
    receivers: [hook("a")],
    time_intervals: Object.entries({ ...intervals, unused: { weekdays: ["friday"] } }).map(([name, spec]) => ({
      name,
      time_intervals: [spec],
    })),
  });
const names = (intervals, from = MONDAY, lasting = 0) =>
  distinctPeriods(using(intervals), from, lasting).map(({ name }) => name);
const weekend = { weekdays: ["saturday", "sunday"] };

describe("distinct periods", () => {
  it("are one when no route depends on time", () => {
    expect(distinctPeriods(using({}), MONDAY)).toEqual([{ at: MONDAY, lasts: Infinity, name: "any time" }]);
  });

  it("pass over a stretch that is about to end", () => {
    expect(names({ weekend })).toEqual(["Monday 00:00 UTC, outside `weekend`", "Saturday 00:00 UTC, during `weekend`"]);
    expect(distinctPeriods(using({ weekend }), MONDAY - MINUTE, HOUR)[0]).toMatchObject({
      at: MONDAY + 5 * DAY,
      lasts: 2 * DAY,
    });
  });

  it("find dates that meet only years from now", () => {
    expect(names({ leap: { months: ["2"], days_of_month: ["29"] }, weekend })).toContain(
      "Sunday 2032-02-29 00:00 UTC, during `leap` and `weekend`",
    );
    expect(names({ freeze: { years: ["2090"], location: "Asia/Tokyo" } })).toContain(
      "Sunday 2090-01-01 00:00 Asia/Tokyo, during `freeze`",
    );
  });

  it("find the gap between two shifts that opens when only one of them changes its clocks", () => {
    const shift = (start_time, end_time, location) => ({ times: [{ start_time, end_time }], location });
    const config = using({
      a: shift("00:00", "14:00", "Europe/London"),
      b: shift("09:00", "19:00", "America/New_York"),
    });
    expect(distinctPeriods(config, MONDAY).map(({ at }) => new Date(at).toISOString().slice(0, 16))).toEqual([
      "2027-01-04T00:00",
      "2027-01-04T14:00",
      "2027-03-14T13:00",
      "2027-03-14T23:00",
    ]);
  });

  it("miss no combination, and each holds for as long as it says", () => {
    const instants = sample(fc.integer({ min: 0, max: 6 * 365 * 24 * 60 }), 3000).map(
      (minute) => MONDAY + minute * MINUTE,
    );
    for (const [a, b] of sample(fc.tuple(timeSpec, timeSpec), 10)) {
      const config = using({ a, b });
      const stateAt = (at) => ["a", "b"].map((name) => isDuring(config.intervals.get(name), at)).join();
      const periods = distinctPeriods(config, MONDAY);
      const states = periods.map(({ at }) => stateAt(at));
      expect(new Set(states).size).toBe(states.length);
      expect(states).toEqual(expect.arrayContaining([...new Set(instants.map(stateAt))]));
      expect(periods.map(({ at, lasts }) => stateAt(at + lasts - 1))).toEqual(states);
    }
  });
});
