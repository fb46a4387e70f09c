import { dump } from "js-yaml";
import { loadRouting } from "../../../src/prometheus/routing/load.js";

/** A Monday, 00:00 UTC. */
export const MONDAY = Date.UTC(2027, 0, 4);

export const load = (config, options = {}) =>
  loadRouting({ file: "am.yml", text: typeof config === "string" ? config : dump(config, { noRefs: true }) }, options);

export const hook = (name, settings = {}) => ({ name, webhook_configs: [{ url: "http://127.0.0.1:1/", ...settings }] });

export const alertInterval = (labels, firedAt, endedAt) => ({
  rule: 0,
  name: labels.alertname ?? "Down",
  labels: { alertname: "Down", ...labels },
  annotations: {},
  pendingAt: firedAt,
  firedAt,
  endedAt,
});

/** The problems of a config that doesn't load, or none. */
export function problemsOf(config) {
  try {
    load(config);
    return [];
  } catch (error) {
    if (error.name !== "InputError") throw error;
    return error.problems;
  }
}

const url = "http://127.0.0.1:1/x";

/** The least that each kind of integration needs. */
export const least = {
  discord: { webhook_url: url },
  email: { to: "a@example.org", from: "b@example.org", smarthost: "127.0.0.1:1" },
  incidentio: { url, alert_source_token: "t" },
  jira: { api_url: url, project: "p", issue_type: "Bug" },
  mattermost: { webhook_url: url },
  msteams: { webhook_url: url },
  msteamsv2: { webhook_url: url },
  opsgenie: { api_key: "k" },
  pagerduty: { routing_key: "k" },
  pushover: { user_key: "k", token: "t" },
  rocketchat: { token: "t", token_id: "i" },
  slack: { api_url: url },
  sns: { topic_arn: "arn" },
  telegram: { bot_token: "t", chat_id: -5 },
  victorops: { api_key: "k", routing_key: "r" },
  webex: { room_id: "r", http_config: { authorization: { credentials: "c" } } },
  webhook: { url },
  wechat: { api_secret: "s", corp_id: "c" },
};
