import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { DAY, formatDuration, HOUR, MINUTE, SECOND } from "../../../src/base/duration.js";
import { route } from "../../../src/prometheus/routing/dispatch.js";
import { AggregationGroup } from "../../../src/prometheus/routing/group.js";
import { sample, timeSpec } from "./generate.js";
import { alertInterval, hook, load, MONDAY } from "./support.js";

const minutes = (count) => MONDAY + count * MINUTE;

function sent(root, alerts, { until = MONDAY + HOUR, receiver = hook("a"), ...rest } = {}) {
  const config = load({ route: { receiver: "a", ...root }, receivers: [receiver], ...rest });
  return route(config, alerts, until).map(
    ({ at, alertIndex, status, delivered }) =>
      `${formatDuration(at - MONDAY)} ${alertIndex} ${status}${delivered ? "" : " lost"}`,
  );
}

describe("notifications", () => {
  it("wait 30s, then tick every 5m, and repeat on the first tick after 4h", () => {
    expect(sent({}, [alertInterval({}, MONDAY, minutes(252))], { until: MONDAY + DAY })).toEqual([
      "30s 0 firing",
      "4h5m30s 0 firing",
      "4h15m30s 0 resolved",
    ]);
  });

  it("hold a newcomer until its group's next tick, unless it has a group of its own", () => {
    const alerts = [alertInterval({ zone: "x" }, MONDAY), alertInterval({ zone: "y" }, minutes(1))];
    expect(sent({}, alerts)).toEqual(["30s 0 firing", "5m30s 0 firing", "5m30s 1 firing"]);
    for (const group_by of [["zone"], ["..."]])
      expect(sent({ group_by }, alerts)).toEqual(["30s 0 firing", "1m30s 1 firing"]);
    expect(sent({ group_by: ["..."], routes: [{ group_by: [] }] }, alerts)).toHaveLength(3);
  });

  it("leave out an alert that was only pending, or resolved within group_wait", () => {
    expect(sent({}, [alertInterval({}, undefined), alertInterval({ a: "b" }, MONDAY, MONDAY + 20 * SECOND)])).toEqual(
      [],
    );
  });

  it("keep the rhythm of an alert that has fired since long before", () => {
    const alerts = [alertInterval({ zone: "x" }, minutes(-122)), alertInterval({ zone: "y" }, MONDAY)];
    expect(sent({}, alerts)).toEqual(["-2h1m30s 0 firing", "3m30s 0 firing", "3m30s 1 firing"]);
  });

  it("tell of a resolution only where an integration asks for it", () => {
    const slack = { name: "a", slack_configs: [{ api_url: "<secret>" }] };
    const alerts = [alertInterval({}, MONDAY, minutes(2))];
    expect(sent({}, alerts, { receiver: slack })).toEqual(["30s 0 firing"]);
    expect(sent({}, alerts, { receiver: { ...slack, ...hook("a") } })).toEqual(["30s 0 firing", "5m30s 0 resolved"]);
    expect(sent({}, alerts, { receiver: { name: "a" } })).toEqual(["30s 0 firing lost"]);
  });

  it("go out on the first tick after muting or inhibition ends", () => {
    const time_intervals = [
      {
        name: "t",
        time_intervals: [{ times: [{ start_time: "01:00", end_time: "01:20" }], location: "Europe/Paris" }],
      },
    ];
    expect(sent({ routes: [{ mute_time_intervals: ["t"] }] }, [alertInterval({}, MONDAY)], { time_intervals })).toEqual(
      ["20m30s 0 firing"],
    );
    expect(
      sent({ routes: [{ mute_time_intervals: ["t"], routes: [{}] }] }, [alertInterval({}, MONDAY)], { time_intervals }),
    ).toEqual(["30s 0 firing"]);

    const inhibit_rules = [{ source_match: { zone: "x" }, target_match: { zone: "y" } }];
    const alerts = [alertInterval({ zone: "x" }, MONDAY, minutes(12)), alertInterval({ zone: "y" }, MONDAY)];
    expect(sent({ group_by: ["zone"] }, alerts, { inhibit_rules })).toEqual([
      "30s 0 firing",
      "15m30s 0 resolved",
      "15m30s 1 firing",
    ]);
  });

  it("tell of a resolution that was inhibited, if Prometheus still sends it when the inhibition ends", () => {
    const inhibit_rules = [{ source_match: { zone: "x" }, target_match: { zone: "y" } }];
    const withCauseUntil = (end) =>
      sent(
        { group_by: ["zone"] },
        [
          alertInterval({ zone: "y" }, MONDAY, minutes(10)),
          alertInterval({ zone: "y" }, minutes(50)),
          alertInterval({ zone: "x" }, minutes(5), minutes(end)),
        ],
        { inhibit_rules },
      ).filter((line) => !line.includes(" 2 "));
    expect(withCauseUntil(24.5)).toEqual(["30s 0 firing", "25m 0 resolved", "50m30s 1 firing"]);
    expect(withCauseUntil(25.5)).toEqual(["30s 0 firing"]);
  });

  it("are the same when idle ticks are skipped as when each is taken", () => {
    const span = fc.tuple(fc.constantFrom("x", "y", "z"), fc.nat(2000), fc.integer({ min: 1, max: 900 }));
    const cases = sample(
      fc.tuple(fc.array(span, { minLength: 2 }), timeSpec, fc.constantFrom("2m", "20m", "4h"), fc.boolean()),
      80,
    );
    const run = () =>
      cases.map(([spans, spec, repeat_interval, send_resolved]) =>
        sent(
          {
            repeat_interval,
            group_interval: "7m",
            group_by: send_resolved ? ["zone"] : [],
            routes: [{ mute_time_intervals: ["t"] }],
          },
          spans.map(([zone, from, length]) => alertInterval({ zone }, minutes(from), minutes(from + length))),
          {
            until: MONDAY + 2 * DAY,
            receiver: hook("a", { send_resolved }),
            time_intervals: [{ name: "t", time_intervals: [spec] }],
            inhibit_rules: [{ source_match: { zone: "x" }, target_match: { zone: "y" } }],
          },
        ),
      );
    const skipping = run();
    const stub = vi.spyOn(AggregationGroup.prototype, "skipIdleTicks").mockReturnValue();
    expect(run()).toEqual(skipping);
    stub.mockRestore();
    expect(skipping.flat().length).toBeGreaterThan(1000);
  });
});
