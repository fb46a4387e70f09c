import { describe, expect, it } from "vitest";
import { routingFindings } from "../../../src/prometheus/routing/findings.js";
import { hook, load, MONDAY } from "./support.js";

const findings = (routes, rest = {}) =>
  routingFindings(load({ route: { receiver: "a", routes }, receivers: [hook("a")], ...rest }), MONDAY).map(
    ({ message }) => message,
  );
const on = (...matchers) => ({ matchers });

describe("findings", () => {
  it.each([
    [[{}, on("a=x")], /taken first by the catch-all/],
    [[on("a=~x.*"), on("a=xy", "b=z")], /taken first by the route \{a=~"x\.\*"\}/],
    [[on("a=x"), on("a=y"), on("a=~x|y")], /\{a="x"\} and the route \{a="y"\}/],
    [[{ ...on("a=x"), routes: [on("a=y")] }], /no alert has a="x" and a="y"/],
  ])("name a route that can never be reached: %j", (routes, says) => {
    expect(findings(routes)).toEqual([expect.stringMatching(says)]);
  });

  it.each([
    [[{ continue: true }, on("a=x")]],
    [[on("a=x", "b=z"), on("a=x")]],
    [[on("a=x"), on("a=~x|y")]],
    [[on("a=x"), on("a=~x.*")]],
  ])("pass routes that can: %j", (routes) => expect(findings(routes)).toEqual([]));

  it("name a route that is muted at all times", () => {
    const specs = {
      week: { weekdays: ["monday:friday"] },
      weekend: { weekdays: ["saturday", "sunday"] },
      past: { years: ["2020"] },
    };
    const time_intervals = Object.entries(specs).map(([name, spec]) => ({ name, time_intervals: [spec] }));
    for (const route of [{ mute_time_intervals: ["week", "weekend"] }, { active_time_intervals: ["past"] }]) {
      expect(findings([route], { time_intervals })).toEqual([expect.stringContaining("muted at all times")]);
    }
    expect(findings([{ mute_time_intervals: ["week", "past"] }], { time_intervals })).toEqual([]);
  });

  it("name a receiver that is unused, or empty while alerts reach it", () => {
    const receivers = [{ name: "a" }, hook("b")];
    expect(findings([], { receivers })).toEqual([
      expect.stringContaining('"a" has no integration'),
      'no route uses the receiver "b"',
    ]);
    expect(findings([{ receiver: "b" }], { receivers })).toEqual([]);
  });
});
