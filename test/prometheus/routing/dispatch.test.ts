import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { DAY, formatDuration, HOUR, MINUTE, SECOND } from "../../../src/base/duration.js";
import { route } from "../../../src/prometheus/routing/dispatch.js";
import { Group } from "../../../src/prometheus/routing/group.js";
import { sample, timeSpec } from "./generate.js";
import { episode, hook, load, MONDAY } from "./support.js";

const minutes = (count) => MONDAY + count * MINUTE;

function sent(root, episodes, { until = MONDAY + HOUR, receiver = hook("a"), ...rest } = {}) {
  const config = load({ route: { receiver: "a", ...root }, receivers: [receiver], ...rest });
  return route(config, episodes, until).map(
    ({ at, episode, status, delivered }) =>
      `${formatDuration(at - MONDAY)} ${episode} ${status}${delivered ? "" : " lost"}`,
  );
}

describe("notifications", () => {
  it("wait 30s, then tick every 5m, and repeat on the first tick after 4h", () => {
    expect(sent({}, [episode({}, MONDAY, minutes(252))], { until: MONDAY + DAY })).toEqual([
      "30s 0 firing",
      "4h5m30s 0 firing",
      "4h15m30s 0 resolved",
    ]);
  });

  it("hold a newcomer until its group's next tick, unless it has a group of its own", () => {
    const episodes = [episode({ zone: "x" }, MONDAY), episode({ zone: "y" }, minutes(1))];
    expect(sent({}, episodes)).toEqual(["30s 0 firing", "5m30s 0 firing", "5m30s 1 firing"]);
    for (const group_by of [["zone"], ["..."]])
      expect(sent({ group_by }, episodes)).toEqual(["30s 0 firing", "1m30s 1 firing"]);
    expect(sent({ group_by: ["..."], routes: [{ group_by: [] }] }, episodes)).toHaveLength(3);
  });

  it("leave out an alert that was only pending, or resolved within group_wait", () => {
    expect(sent({}, [episode({}, undefined), episode({ a: "b" }, MONDAY, MONDAY + 20 * SECOND)])).toEqual([]);
  });

  it("keep the rhythm of an alert that has fired since long before", () => {
    const episodes = [episode({ zone: "x" }, minutes(-122)), episode({ zone: "y" }, MONDAY)];
    expect(sent({}, episodes)).toEqual(["-2h1m30s 0 firing", "3m30s 0 firing", "3m30s 1 firing"]);
  });

  it("tell of a resolution only where an integration asks for it", () => {
    const slack = { name: "a", slack_configs: [{ api_url: "<secret>" }] };
    const episodes = [episode({}, MONDAY, minutes(2))];
    expect(sent({}, episodes, { receiver: slack })).toEqual(["30s 0 firing"]);
    expect(sent({}, episodes, { receiver: { ...slack, ...hook("a") } })).toEqual(["30s 0 firing", "5m30s 0 resolved"]);
    expect(sent({}, episodes, { receiver: { name: "a" } })).toEqual(["30s 0 firing lost"]);
  });

  it("go out on the first tick after muting or inhibition ends", () => {
    const time_intervals = [
      {
        name: "t",
        time_intervals: [{ times: [{ start_time: "01:00", end_time: "01:20" }], location: "Europe/Paris" }],
      },
    ];
    expect(sent({ routes: [{ mute_time_intervals: ["t"] }] }, [episode({}, MONDAY)], { time_intervals })).toEqual([
      "20m30s 0 firing",
    ]);
    expect(
      sent({ routes: [{ mute_time_intervals: ["t"], routes: [{}] }] }, [episode({}, MONDAY)], { time_intervals }),
    ).toEqual(["30s 0 firing"]);

    const inhibit_rules = [{ source_match: { zone: "x" }, target_match: { zone: "y" } }];
    const episodes = [episode({ zone: "x" }, MONDAY, minutes(12)), episode({ zone: "y" }, MONDAY)];
    expect(sent({ group_by: ["zone"] }, episodes, { inhibit_rules })).toEqual([
      "30s 0 firing",
      "15m30s 0 resolved",
      "15m30s 1 firing",
    ]);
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
          spans.map(([zone, from, length]) => episode({ zone }, minutes(from), minutes(from + length))),
          {
            until: MONDAY + 2 * DAY,
            receiver: hook("a", { send_resolved }),
            time_intervals: [{ name: "t", time_intervals: [spec] }],
            inhibit_rules: [{ source_match: { zone: "x" }, target_match: { zone: "y" } }],
          },
        ),
      );
    const skipping = run();
    const stub = vi.spyOn(Group.prototype, "skipIdleTicks").mockReturnValue();
    expect(run()).toEqual(skipping);
    stub.mockRestore();
    expect(skipping.flat().length).toBeGreaterThan(1000);
  });
});
