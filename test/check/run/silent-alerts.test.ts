// Alerts that never fired or never arrived, from public bug reports. Each fails for its own reason, and passes once mended.
import { expect, test } from "vitest";
import { ticket } from "../judge/records.js";
import { play, probe, rule, series } from "./literal.js";

const calls = (labels, value) => series("mcp_requests_total", labels, value);
const total = (minute) => 60 * (minute + 200);
const succeeding = calls({ outcome: "ok" }, (minute, faulty) => total(minute) - 30 * faulty);
const failing = calls({ outcome: "tool_error" }, (_, faulty) => 30 * faulty);
const vanishing = (_, faulty) => (faulty > 0 ? undefined : 1);
const bucket = (le, value) => series("mcp_request_duration_seconds_bucket", { le }, value);
const slowCalls = [
  bucket("1.0", (minute, faulty) => total(minute) - 60 * faulty),
  bucket("10.0", (minute, faulty) => total(minute) - 60 * faulty),
  bucket("+Inf", total),
  series("mcp_request_duration_seconds_count", {}, total),
];
const errors = 'rate(mcp_requests_total{outcome="tool_error"}[5m])';
const slowShare = (le) =>
  `1 - sum(rate(mcp_request_duration_seconds_bucket{${le}}[5m])) / sum(rate(mcp_request_duration_seconds_count[5m])) > 0.05`;
const p95 = "histogram_quantile(0.95, rate(mcp_request_duration_seconds_bucket[5m]))";

const RULES = {
  "a series vanishes": {
    given: [series("up", {}, vanishing)],
    broken: rule('up{job="mcp-server"} == 0'),
    mended: rule('up{job="mcp-server"} == 0 or absent(up{job="mcp-server"})'),
    says: /absent/,
  },
  "absent() covers several targets": {
    given: [series("mcp_live", { server: "a" }, () => 1), series("mcp_live", { server: "b" }, vanishing)],
    broken: rule('absent(mcp_live{server=~".+"})'),
    mended: rule("mcp_live offset 1h unless on(server) mcp_live"),
    says: /absent.*server="a"/s,
  },
  "a counter is born at 1": {
    given: [calls({}, (_, faulty) => (faulty > 0 ? 1 : undefined))],
    broken: rule("increase(mcp_requests_total[5m]) > 0"),
    mended: rule("increase(mcp_requests_total[5m]) > 0 or (mcp_requests_total unless mcp_requests_total offset 5m)"),
    says: /born|first sample/,
  },
  "a window is too short for the scrape": {
    given: [failing],
    broken: rule("rate(mcp_requests_total[30s]) > 0"),
    mended: rule("rate(mcp_requests_total[4m]) > 0"),
    says: /two samples/,
  },
  "labels differ across an operator": {
    given: [succeeding, failing],
    broken: rule(`${errors} / sum without(outcome) (rate(mcp_requests_total[5m])) > 0.1`),
    mended: rule(`sum(${errors}) / sum(rate(mcp_requests_total[5m])) > 0.1`),
    says: /sides.*outcome|outcome.*side/,
  },
  "0/0 poisons a long window": {
    given: [calls({ outcome: "tool_error" }, (_, faulty) => 30 * faulty)],
    broken: rule(`avg_over_time((${errors} / rate(mcp_requests_total[5m]))[1h:1m]) > 0.1`),
    mended: rule('rate(mcp_requests_total{outcome="tool_error"}[1h]) / rate(mcp_requests_total[1h]) > 0.1'),
    says: /NaN/,
  },
  "one empty term empties a sum": {
    given: [succeeding, failing],
    broken: rule(`sum(${errors}) + sum(rate(mcp_requests_total{outcome="timeout"}[5m])) > 0.1`),
    mended: rule('sum(rate(mcp_requests_total{outcome!="ok"}[5m])) > 0.1'),
    says: /outcome="timeout"/,
  },
  "a label holds $value": {
    given: [series("mcp_inflight_requests", {}, (_, faulty) => 10 * faulty)],
    broken: rule("mcp_inflight_requests > 2", { for: "5m", labels: { severity: "page", seen: "{{ $value }}" } }),
    mended: rule("mcp_inflight_requests > 2", { for: "5m", annotations: { seen: "{{ $value }}" } }),
    says: /label "seen" holds \$value/,
  },
  "flapping resets for": {
    given: [series("mcp_ready", {}, (minute, faulty) => (faulty > 0 && Math.round(minute) % 4 > 0 ? 0 : 1))],
    broken: rule("mcp_ready == 0", { for: "5m" }),
    mended: rule("avg_over_time(mcp_ready[10m]) < 0.8"),
    says: /flapped.*2m of 5m/,
  },
  "samples are too far apart": {
    given: [
      series("mcp_ready", {}, (minute, faulty) =>
        Math.abs(Math.round(minute) % 10) !== 1 ? "skipped" : faulty > 0 ? 0 : 1,
      ),
    ],
    broken: rule("mcp_ready == 0", { for: "10m" }),
    mended: rule("last_over_time(mcp_ready[25m]) == 0", { for: "10m" }),
    says: /only every 10m/,
  },
  "a dead probe leaves a frozen success": {
    given: [
      series("mcp_synthetic_ok", {}, () => 1),
      series("mcp_probes_total", {}, (minute, faulty) => minute + 200 - faulty),
    ],
    broken: rule("mcp_synthetic_ok == 0"),
    mended: rule("increase(mcp_probes_total[10m]) == 0"),
    says: /stayed|never (changed|moved)|frozen/,
  },
  'le="1" in Prometheus 3': {
    given: slowCalls,
    broken: rule(slowShare('le="1"')),
    mended: rule(slowShare('le=~"1([.]0)?"')),
    says: /stored as le="1\.0"/,
  },
  "a threshold is above the top bucket": {
    given: slowCalls,
    broken: rule(`${p95} > 30`),
    mended: rule(`${p95} >= 10`),
    says: /bucket.*10/,
  },
  "a join fails on duplicates": {
    given: [
      probe({ server: "a" }),
      ...["1", "2"].map((protocol) => series("mcp_probe_protocol", { server: "a", protocol }, () => 1)),
    ],
    broken: rule("(mcp_synthetic_ok == 0) * on(server) group_left() mcp_probe_protocol"),
    mended: rule("(mcp_synthetic_ok == 0) * on(server) group_left() max by(server) (mcp_probe_protocol)"),
    says: /failed to evaluate.*duplicate/,
  },
};

test.each(Object.entries(RULES))("%s", async (_, { given, broken, mended, says }) => {
  const failed = await play({ given, rules: [broken] });
  expect(failed).toMatchObject({ status: "fail", brokenLink: "rule" });
  // Without the user's own lines, which could hold the words by chance.
  expect(failed.account.replace(/^\s*\|.*\n/gm, "")).toMatch(says);
  expect(failed.account).toMatch(/rules\.yml:\d+:\d+: .*\n.*\n *\| *\^+/);
  expect((await play({ given, rules: [mended] })).status).toBe("pass");
});

const down = rule("mcp_synthetic_ok == 0", { labels: { severity: "page", team: "billing" } });
const tree = (routes, more = {}) => ({ route: { receiver: "chat", routes }, ...more });
const toPager = (...matchers) => ({ matchers, receiver: "service-page" });
const inhibiting = (equal) =>
  tree([{ matchers: ['severity="ticket"'], receiver: "service-ticket" }], {
    inhibit_rules: [{ source_matchers: ['severity="major"'], target_matchers: ['severity="ticket"'], equal }],
  });
const overnight = (more) =>
  tree(
    [
      { receiver: "service-page", mute_time_intervals: ["night"], ...more },
      { receiver: "service-page", active_time_intervals: ["night"] },
    ],
    { time_intervals: [{ name: "night", time_intervals: [{ times: [{ start_time: "00:00", end_time: "06:00" }] }] }] },
  );

const ROUTES = {
  "an inhibit rule is too broad": {
    rules: [
      rule("mcp_synthetic_ok == 0", { labels: { severity: "ticket" } }),
      rule("vector(1)", { alert: "OtherServerDown", labels: { severity: "major", server: "other" } }),
    ],
    expect: [ticket()],
    broken: inhibiting(["cluster"]),
    mended: inhibiting(["server"]),
    says: /OtherServerDown.*cluster/s,
  },
  "an earlier route takes the alert": {
    broken: tree([{ matchers: ['team="billing"'] }, toPager('severity="page"')]),
    mended: tree([{ matchers: ['team="billing"'], continue: true }, toPager('severity="page"')]),
    says: /went to chat.*continue/s,
  },
  "a regex is anchored": {
    broken: tree([toPager('server=~"billing"')]),
    mended: tree([toPager('server=~"billing-.*"')]),
    says: /whole value|anchored/,
  },
  "an injected namespace matcher": {
    broken: tree([toPager('namespace="monitoring"', 'team="billing"')]),
    mended: tree([toPager('team="billing"')]),
    says: /no .?namespace/,
  },
  "a muted route has no fallback": {
    broken: overnight({}),
    mended: overnight({ continue: true }),
    says: /muted.*night.*when: /s,
  },
};

test.each(Object.entries(ROUTES))("%s", async (_, { broken, mended, says, ...rest }) => {
  const setUp = { given: [probe({ server: "billing-mcp" })], rules: [down], ...rest };
  const failed = await play({ ...setUp, routes: broken });
  expect(failed).toMatchObject({ status: "fail", brokenLink: "route" });
  expect(failed.account.replace(/^\s*\|.*\n/gm, "")).toMatch(says);
  expect(failed.account).toMatch(/routes\.yml:\d+/);
  expect((await play({ ...setUp, routes: mended })).status).toBe("pass");
});
