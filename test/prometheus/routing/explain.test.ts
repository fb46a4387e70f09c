import { describe, expect, it } from "vitest";
import { MINUTE, SECOND } from "../../../src/base/duration.js";
import { route } from "../../../src/prometheus/routing/dispatch.js";
import { explainLoss } from "../../../src/prometheus/routing/explain.js";
import { alertInterval, load, MONDAY } from "./support.js";

const DEADLINE = MONDAY + 3 * MINUTE;
const PAGE = { severity: "page", team: "billing", server: "billing-mcp" };

const config = (routes, rest = "") => `route:
  receiver: chat
  routes:
${routes.map((line) => `    - ${line}\n`).join("")}receivers:
  - { name: chat, webhook_configs: [{ url: <secret> }] }
  - { name: pager, webhook_configs: [{ url: <secret> }] }
${rest}`;

const NIGHT = `time_intervals: [{ name: night, time_intervals: [{ times: [{ start_time: "00:00", end_time: "06:00" }] }] }]`;

const RESOURCE = `apiVersion: monitoring.coreos.com/v1alpha1
kind: AlertmanagerConfig
metadata: { name: mcp, namespace: monitoring }
spec:
  route:
    receiver: pager
    matchers: [{ name: team, value: billing }]
  receivers: [{ name: pager, webhookConfigs: [{ urlSecret: { name: pager, key: url } }] }]
`;

const CASES = {
  "an inhibition on a label that both lack": {
    text: config(
      ["{ receiver: pager }"],
      "inhibit_rules:\n  - source_matchers: [severity=critical]\n    target_matchers: [severity=page]\n    equal: [cluster]",
    ),
    alerts: [
      alertInterval(PAGE, MONDAY),
      alertInterval({ alertname: "Other", severity: "critical", server: "search" }, MONDAY),
    ],
    kind: "inhibited",
    says: /inhibited by Other\{server="search", severity="critical"\}: both lack `cluster`/,
    at: "equal",
    mend: ["[cluster]", "[server]"],
  },
  "an earlier route without continue": {
    text: config(["{ matchers: [team=billing], receiver: chat }", "{ matchers: [severity=page], receiver: pager }"]),
    says: /went to "chat", not "pager": the route \{team="billing"\} matched first and has no `continue: true`/,
    at: "{ matchers: [team=billing]",
    mend: ["receiver: chat }", "receiver: chat, continue: true }"],
  },
  "an anchored regex, rather than a route that is far off": {
    text: config(["{ matchers: [team=search], receiver: pager }", "{ matchers: [server=~billing], receiver: pager }"]),
    says: /server=~"billing" doesn't match, as its `server` is "billing-mcp": a regex is anchored/,
    at: "server=~billing",
    mend: ["~billing", "~billing-.*"],
  },
  "the operator's namespace matcher": {
    text: RESOURCE,
    receiver: "monitoring/mcp/pager",
    says: /went to "null".*the operator adds namespace="monitoring".*has no `namespace` label/,
    at: "route",
    mend: [
      /$/,
      "---\nkind: Alertmanager\nmetadata: { name: main, namespace: monitoring }\nspec: { alertmanagerConfigSelector: {}, alertmanagerConfigMatcherStrategy: { type: None } }",
    ],
  },
  "that matcher in the rendered config": {
    text: config(["{ matchers: [namespace=monitoring, team=billing], receiver: pager }"]),
    says: /the alert has no `namespace` label/,
    at: "namespace=",
    mend: ["namespace=monitoring, ", ""],
  },
  "an AlertmanagerConfig that isn't selected": {
    text: `${RESOURCE}---\nkind: Alertmanager\nmetadata: { name: main, namespace: monitoring }\nspec: { alertmanagerConfigSelector: { matchLabels: { a: b } } }`,
    alerts: [alertInterval({ ...PAGE, namespace: "monitoring" }, MONDAY)],
    receiver: "monitoring/mcp/pager",
    says: /doesn't select the AlertmanagerConfig/,
    at: "name: pager",
    mend: ["name: mcp,", "name: mcp, labels: { a: b },"],
  },
  "a muted route with no fallback": {
    text: config(
      ["{ receiver: chat, mute_time_intervals: [night] }", "{ receiver: pager, active_time_intervals: [night] }"],
      NIGHT,
    ),
    says: /has no `continue: true`.*muted on Monday 00:00 UTC, but a muted route still claims/,
    at: "{ receiver: chat",
    mend: ["chat, mute", "chat, continue: true, mute"],
  },
  "a muted route": {
    text: config(["{ receiver: pager, mute_time_intervals: [night] }"], NIGHT),
    kind: "muted",
    says: /muted on Monday 00:00 UTC: .* is muted during `night`/,
    at: "mute_time_intervals",
    mend: ["mute_", "active_"],
  },
  "a child that takes the alert": {
    text: config(["{ receiver: pager, routes: [{ match: { team: billing }, receiver: chat }] }"]),
    says: /took it from its parent/,
    at: "{ match",
    mend: ["team: billing", "team: search"],
  },
  "a receiver that no route names": {
    text: config(["{ receiver: chat }"]),
    says: /no route names that receiver/,
    at: "name: pager",
    mend: ["{ receiver: chat }", "{ receiver: pager }"],
  },
  "an inherited group_wait": {
    text: config(["{ group_wait: 10m, routes: [{ receiver: pager }] }"]),
    kind: "held",
    says: /held by `group_wait` \(10m\) until 10m after it fired/,
    at: "group_wait",
    mend: ["10m", "1m"],
  },
  "an alert that resolves within group_wait": {
    text: config(["{ receiver: pager, group_wait: 1m }"]),
    alerts: [alertInterval(PAGE, MONDAY, MONDAY + 45 * SECOND - 3)],
    kind: "held",
    says: /resolved after 45s, while `group_wait` \(1m\) still held it/,
    at: "group_wait",
    mend: ["1m", "10s"],
  },
  "an older group": {
    text: config(["{ receiver: pager, group_interval: 1h }"]),
    alerts: [alertInterval(PAGE, MONDAY), alertInterval({ alertname: "Old" }, MONDAY - 10 * MINUTE)],
    kind: "held",
    says: /joined an older group and was held by `group_interval` \(1h\) until 50m30s/,
    at: "group_interval",
    mend: ["1h", "1h, group_by: [alertname]"],
  },
  "an alert that came back between two ticks": {
    text: config(["{ receiver: pager, repeat_interval: 1h }"]),
    alerts: [alertInterval(PAGE, MONDAY), alertInterval(PAGE, MONDAY - 4 * MINUTE, MONDAY - MINUTE)],
    kind: "held",
    says: /had been told of an earlier Down/,
    at: "repeat_interval",
    mend: ["1h", "1h, group_interval: 1m"],
  },
  "a receiver with no integration": {
    text: config(["{ receiver: spare }"], "  - name: spare"),
    receiver: "spare",
    kind: "no-integration",
    says: /no integration/,
    at: "name: spare",
    mend: [/$/, "\n    email_configs: [{ to: a@x.org, from: b@x.org, smarthost: 'c:25' }]"],
  },
};

describe("a lost notification", () => {
  it.each(Object.entries(CASES))("names %s, and arrives once that is mended", (_, example) => {
    const {
      text,
      alerts = [alertInterval(PAGE, MONDAY)],
      receiver = "pager",
      kind = "misrouted",
      says,
      at,
      mend,
    } = example;
    const outcome = (source) => {
      const loaded = load(source);
      const isIt = (sent) =>
        sent.alertIndex === 0 && sent.receiver === receiver && sent.status === "firing" && sent.delivered;
      return {
        told: route(loaded, alerts, DEADLINE).some(isIt),
        losses: explainLoss(loaded, alerts, 0, receiver, DEADLINE),
      };
    };
    const { told, losses } = outcome(text);
    expect(told).toBe(false);
    expect(losses[0]).toMatchObject({ kind, message: expect.stringMatching(says), hint: expect.stringMatching(/\w/) });
    const { line, column } = losses[0].place;
    expect(text.split("\n")[line - 1].slice(column - 1, column - 1 + at.length)).toBe(at);
    expect(outcome(text.replace(...mend))).toEqual({ told: true, losses: [] });
  });

  it("also shows the route that claimed the alert", () => {
    const loaded = load(config(["{ matchers: [severity=Page], receiver: pager }"]));
    expect(explainLoss(loaded, [alertInterval(PAGE, MONDAY)], 0, "pager", DEADLINE)).toMatchObject([
      { message: expect.stringContaining("capitals count"), place: { line: 4 } },
      { message: 'the root route claimed it for "chat"', place: { line: 1 } },
    ]);
  });
});
