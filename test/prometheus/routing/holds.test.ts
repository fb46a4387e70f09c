import { expect, test } from "vitest";
import { route } from "../../../src/prometheus/routing/dispatch.js";
import { findHolds } from "../../../src/prometheus/routing/holds.js";
import { alertInterval, hook, load, MONDAY } from "./support.js";

const at = (hour) => MONDAY + hour * 3_600_000;
const hours = (name, start_time, end_time) => ({ name, time_intervals: [{ times: [{ start_time, end_time }] }] });
const config = load({
  route: {
    receiver: "pager",
    group_by: ["alertname"],
    routes: [{ matchers: ["alertname=Slow"], mute_time_intervals: ["lunch"], active_time_intervals: ["day"] }],
  },
  time_intervals: [hours("lunch", "12:00", "13:00"), hours("day", "09:00", "17:00")],
  inhibit_rules: [{ source_matchers: ["alertname=Down"], target_matchers: ["alertname=Errors"], equal: ["job"] }],
  receivers: [hook("pager")],
});
const holdsOf = (alerts) =>
  findHolds(config, alerts, at(20)).map(({ alert, kind, by, from, to }) => [alert.name, kind, ...by, from, to]);

test("an alert is inhibited only while a source with equal labels fires", () => {
  const errors = alertInterval({ alertname: "Errors", job: "a" }, at(2));
  const alerts = [alertInterval({ job: "a" }, at(1), at(3)), alertInterval({ job: "b" }, at(4), at(5)), errors];
  expect(holdsOf(alerts)).toEqual([["Errors", "inhibited", "Down", at(2), at(3)]]);
  expect(route(config, alerts, at(20)).find(({ alertIndex }) => alertIndex === 2).at).toBeGreaterThanOrEqual(at(3));
});

test("an alert is muted during a route's mute intervals, and outside its active ones", () => {
  expect(holdsOf([alertInterval({ alertname: "Slow" }, at(8), at(18))])).toEqual([
    ["Slow", "inactive", "day", at(8), at(9)],
    ["Slow", "muted", "lunch", at(12), at(13)],
    ["Slow", "inactive", "day", at(17), at(18)],
  ]);
});
