// A message can render, and still not go: Alertmanager or the service refuses what some of its fields came to.
import { isUrl } from "../file/connection.js";
import type { Field } from "./fields.js";

interface Demand {
  kind: string;
  fields: string[];
  holds(text: string): boolean;
  /** Completes "FIELD …". */
  flaw: string;
  next: string;
  /** Only the service at this domain is known to refuse it. Something else that speaks its protocol may not. */
  service?: string;
  onlyInHtml?: boolean;
}

const isFilled = (text: string): boolean => text.trim() !== "";

const MAILBOX = String.raw`(?:[^\s"(),:;<>@[\]\\]+|"[^"]*")@(?:[^\s"(),:;<>@[\]\\]+|\[[^\]]*\])`;
const ADDRESS = String.raw`\s*(?:${MAILBOX}(?:\s*\([^)]*\))?|(?:"[^"]*"|[^",:;<>@])*<${MAILBOX}>)\s*`;
const ONE_ADDRESS = new RegExp(`^${ADDRESS},?$`);
const ADDRESSES = new RegExp(String.raw`^[\s,]*${ADDRESS}(?:,[\s,]*${ADDRESS})*[\s,]*$`);

const FALL_BACK = 'Give it a value for every alert, as in {{ or .CommonLabels.NAME "DEFAULT" }}.';

const filled = (kind: string, fields: string, service?: string): Demand => ({
  kind,
  fields: fields.split(" "),
  holds: isFilled,
  flaw: "is empty",
  next: FALL_BACK,
  service,
});

const DEMANDS: Demand[] = [
  filled("pagerduty", "routing_key service_key"),
  filled("pagerduty", "description source", "pagerduty.com"),
  {
    kind: "pagerduty",
    fields: ["severity"],
    holds: (text) => ["critical", "error", "warning", "info"].includes(text),
    flaw: "is not critical, error, warning or info, which are all that PagerDuty takes",
    next: 'Map your severities to those, as in {{ if eq .CommonLabels.severity "page" }}critical{{ else }}warning{{ end }}.',
  },
  filled("opsgenie", "api_key"),
  filled("opsgenie", "message", "opsgenie.com"),
  {
    kind: "opsgenie",
    fields: ["priority"],
    holds: (text) => /^(P[1-5])?$/.test(text),
    flaw: "is not one of P1 to P5, which are all that Opsgenie takes",
    next: 'Map your severities to those, as in {{ if eq .CommonLabels.severity "critical" }}P1{{ else }}P3{{ end }}.',
    service: "opsgenie.com",
  },
  {
    kind: "telegram",
    fields: ["message"],
    holds: (text) => !/<(br|p|div|hr|h[1-6]|[uo]l|li|table|font|img)[\s/>]/i.test(text),
    flaw: "has a tag for layout, such as <br> or <p>, which Telegram refuses",
    next: "Break lines with line breaks, and keep to tags such as <b>, <i>, <a> and <code>.",
    service: "telegram.org",
    onlyInHtml: true,
  },
  filled("pushover", "token user_key"),
  filled("telegram", "message", "telegram.org"),
  filled("victorops", "routing_key", "victorops.com"),
  filled("webex", "room_id", "webexapis.com"),
  filled("sns", "topic_arn phone_number target_arn message"),
  filled("jira", "project issue_type summary summary.template"),
  { kind: "webhook", fields: ["url"], holds: isUrl, flaw: "is not a URL", next: FALL_BACK },
  {
    kind: "email",
    fields: ["to"],
    holds: (text) => ADDRESSES.test(text),
    flaw: "is not a list of addresses",
    next: "Write each as name@domain, with commas between.",
  },
  {
    kind: "email",
    fields: ["from"],
    holds: (text) => ONE_ADDRESS.test(text),
    flaw: "is not one address",
    next: "Write it as name@domain.",
  },
];

/** `url` is where the integration sends to, if not to its service's default. */
export function refusal(
  kind: string,
  { name, isHtml }: Field,
  text: string,
  url: unknown,
): Pick<Demand, "flaw" | "next"> | undefined {
  const isAt = (service: string): boolean =>
    typeof url !== "string" || (URL.parse(url)?.hostname.endsWith(service) ?? true);
  return DEMANDS.find(
    (demand) =>
      demand.kind === kind &&
      demand.fields.includes(name) &&
      (isHtml || !demand.onlyInHtml) &&
      !demand.holds(text) &&
      (!demand.service || isAt(demand.service)),
  );
}
