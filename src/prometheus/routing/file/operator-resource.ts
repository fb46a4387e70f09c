// Turns an AlertmanagerConfig (v1alpha1 or v1beta1) into the parts of alertmanager.yml that the operator makes of it.
import { flag, integer, refuse, text } from "../../files/fields.js";
import type { Yaml } from "../../files/yaml.js";
import type { RawConfig, RawReceiver, RawRoute, RawTimeSpec } from "./document.js";
import {
  anything,
  durationText,
  type FieldReader,
  type Fields,
  listOf,
  located,
  mapOf,
  needs,
  needsOneOf,
  oneOf,
  type Section,
  section,
} from "./shape.js";

/** For each kind of integration, the settings of which it needs one, where no `global` default can stand in. */
const INTEGRATIONS: Record<string, string[]> = {
  discord: ["apiURL"],
  email: ["to"],
  msteams: ["webhookUrl"],
  msteamsv2: ["webhookURL"],
  opsgenie: [],
  pagerduty: ["routingKey", "serviceKey"],
  pushover: ["userKey", "userKeyFile"],
  rocketchat: ["token"],
  slack: [],
  sns: ["topicARN", "targetARN", "phoneNumber"],
  telegram: ["chatID"],
  victorops: ["routingKey"],
  webex: ["roomID"],
  webhook: ["url", "urlSecret"],
  wechat: [],
};

const RENAMED: Record<string, string> = { sourceMatch: "source_matchers", targetMatch: "target_matchers" };

function snakeCase(key: string): string {
  return RENAMED[key] ?? key.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
}

/** Reads the resource's keys, and gives alertmanager.yml's. The operator drops an empty list, so it is as if absent. */
function converted<T extends object>(fields: Fields, check?: (value: Section<Fields>) => void): FieldReader<T> {
  const read = section(fields, check);
  const ownKey = new Map<PropertyKey, string>(Object.keys(fields).map((key) => [snakeCase(key), key]));
  return (node) => {
    const entries = Object.entries(read(node)).filter(([, value]) => !Array.isArray(value) || value.length > 0);
    const value = Object.fromEntries(entries.map(([key, inner]) => [snakeCase(key), inner]));
    return located(value as T, (path) => node.placeOf(path.map((step) => ownKey.get(step) ?? step)));
  };
}

export function matcherLine(name: string, op: string, value: string): string {
  return `${name}${op}"${value.replace(/[\\"]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}

const texts = listOf(text);

const matcherFields = section(
  { name: text, value: text, matchType: oneOf("=", "!=", "=~", "!~"), regex: flag },
  needs("name"),
);
const matchers = listOf((node) => {
  const { name, value = "", matchType, regex } = matcherFields(node);
  return matcherLine(name!, matchType || (regex ? "=~" : "="), value);
});

const dayRange = section({ start: integer, end: integer }, needs("start", "end"));
const timeSpec = converted<RawTimeSpec>({
  times: listOf(converted({ startTime: text, endTime: text })),
  weekdays: texts,
  daysOfMonth: listOf((node) => {
    const { start, end } = dayRange(node);
    return `${start}:${end}`;
  }),
  months: texts,
  years: texts,
});

/** Its addresses and keys are in Secrets that we don't have, so only `send_resolved` is kept. */
function integration(needed: string[]): FieldReader {
  return (node) => {
    const settings = located(mapOf(anything)(node), (path) => node.placeOf(path));
    const misspelt = Object.keys(settings).find((key) => key.includes("_"));
    if (misspelt)
      refuse(node.at(misspelt), `unknown key "${misspelt}"`, "An AlertmanagerConfig's keys are in camelCase.");
    if (needed.length > 0) needsOneOf(settings, needed);
    const sendResolved = flag(node.at("sendResolved"));
    return sendResolved === undefined ? {} : { send_resolved: sendResolved };
  };
}

const integrations = Object.fromEntries(
  Object.entries(INTEGRATIONS).map(([kind, needed]) => [`${kind}Configs`, listOf(integration(needed))]),
);

/** Names of receivers and intervals get the `prefix`, which is `NAMESPACE/NAME/`. */
export function readResource(resource: Yaml, prefix: string): RawConfig {
  const name: FieldReader<string> = (node) => text(node) && prefix + text(node);
  const route: FieldReader<RawRoute> = converted({
    receiver: name,
    groupBy: texts,
    groupWait: durationText,
    groupInterval: durationText,
    repeatInterval: durationText,
    matchers,
    continue: flag,
    muteTimeIntervals: listOf(name),
    activeTimeIntervals: listOf(name),
    routes: listOf((node) => route(node)),
  });
  const intervalsKey = text(resource.at("apiVersion")).endsWith("/v1alpha1") ? "muteTimeIntervals" : "timeIntervals";
  const spec = converted<RawConfig>({
    route,
    receivers: listOf(converted<RawReceiver>({ name, ...integrations }, needs("name"))),
    inhibitRules: listOf(converted({ sourceMatch: matchers, targetMatch: matchers, equal: texts })),
    [intervalsKey]: listOf(converted({ name, timeIntervals: listOf(timeSpec) }, needs("name"))),
  })(resource.at("spec"));
  if (spec.route) needs("receiver")(spec.route);
  return spec;
}
