import { judge } from "../../../src/check/judge/judge.js";

export const MIN = 60_000;
export const place = { file: "scenario.yaml", line: 1 };

export const policy = {
  page: { labels: { severity: ["page"] }, receiver: { service: "service-page", workflow: "workflow-page" } },
  ticket: { labels: { severity: ["ticket"] }, receiver: { service: "service-ticket", workflow: "workflow-ticket" } },
};

export const page = (more = {}) => ({
  kind: "told",
  urgency: "page",
  owner: "service",
  within: 15 * MIN,
  place,
  ...more,
});
export const ticket = (more = {}) => page({ urgency: "ticket", ...more });
export const quiet = (owner?) => ({ kind: "quiet", owner, place });

/** A fault from minute 10 to minute 40 of an hour. */
export const planOf = (expect, more = {}) => ({
  name: "outage",
  about: "",
  file: place.file,
  control: false,
  protocol: "2025-11-25",
  duration: 60 * MIN,
  disturbances: [{ kind: "fault", name: "outage", at: 10 * MIN, until: 40 * MIN, place }],
  onset: 10 * MIN,
  lifted: 40 * MIN,
  expect,
  ...more,
});

export const seen = {
  statuses: { live: true, ready: true, contract_ok: null, synthetic_ok: false },
  outcomes: ["ok", "timeout"],
  touched: [1],
};

/** An alert, in minutes. `to` maps each receiver to when it was notified. */
export function alert({
  at,
  end = 42,
  to = {},
  delivered = true,
  rule = 0,
  annotations = {},
  name = "Down",
  ...labels
}) {
  const interval = {
    rule,
    name,
    labels: { alertname: name, severity: "page", ...labels },
    annotations,
    pendingAt: at * MIN,
    firedAt: at * MIN,
    endedAt: end === null ? undefined : end * MIN,
  };
  return {
    interval,
    sent: Object.entries(to).map(([receiver, minute]) => ({ receiver, at: minute * MIN, delivered })),
  };
}

export function judged(expect, alerts = [], { healthy = [], failures = [], receivers = policy, ...more } = {}) {
  const timeline = {
    alerts: alerts.map(({ interval }) => interval),
    notifications: alerts.flatMap(({ sent }, alertIndex) =>
      sent.map((one) => ({ ...one, alertIndex, status: "firing" })),
    ),
    failures,
  };
  const record = {
    plan: planOf(expect),
    start: 0,
    seen,
    timeline,
    routed: true,
    outOfScope: new Set(),
    caveats: [],
    ...more,
  };
  return judge({ ...record, healthyAlerts: healthy.map(({ interval }) => interval) }, receivers);
}

/** "pass", "unknown", or the broken link and the causes: "rule: late". */
export function outcome({ status, brokenLink, checks }) {
  return brokenLink ? `${brokenLink}: ${checks.flatMap(({ cause }) => cause ?? []).join(", ")}` : status;
}

export const missingInput = {
  about: "silence",
  expectation: 0,
  reason: { kind: "missing_input", alert: "Down", selector: "kube_pod_info", place, isOfTarget: false },
};
