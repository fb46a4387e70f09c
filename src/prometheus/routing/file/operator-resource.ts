// Turns an AlertmanagerConfig (v1alpha1 or v1beta1) into the parts of alertmanager.yml that the operator makes of it.
import { didYouMean } from "../../../base/suggest.js";
import { inCamelCase } from "../../config/relabelling.js";
import { flag, integer, items, refuse, text } from "../../files/fields.js";
import { isMap, type Yaml } from "../../files/yaml.js";
import { url } from "./connection.js";
import type { RawConfig, RawReceiver, RawRoute, RawTimeSpec } from "./document.js";
import { INTEGRATIONS as KINDS } from "./integrations.js";
import {
  anything,
  durationText,
  type FieldReader,
  type Fields,
  isNearMiss,
  lettersOf,
  listOf,
  located,
  mapAll,
  mapOf,
  needs,
  needsOneOf,
  oneOf,
  type Section,
  section,
  unknownKeys,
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
    const own = read(node);
    const entries = Object.entries(own).filter(([, value]) => !Array.isArray(value) || value.length > 0);
    const value = Object.fromEntries(entries.map(([key, inner]) => [snakeCase(key), inner]));
    unknownKeys.set(value, unknownKeys.get(own) ?? []);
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

/** The operator's names for settings, where they differ in more than their case. */
const OWN_NAMES: Record<string, string> = { pagerDutyImageConfigs: "images", pagerDutyLinkConfigs: "links" };
const KEYED_LISTS = ["details", "headers", "custom_fields"];

/** Keeps the settings that are written out, under alertmanager.yml's names. The others are in Secrets that we don't have. */
function integration(kind: string, needed: string[]): FieldReader {
  const known = [...Object.keys(KINDS[kind]!.fields), "send_resolved"];
  return (node) => {
    const written = located(mapOf(anything)(node), (path) => node.placeOf(path));
    const ownKey = new Map<PropertyKey, string>();
    const entries = mapAll(Object.keys(written), (key) => {
      const entry = node.at(key);
      if (key.includes("_")) refuse(entry, `unknown key "${key}"`, "An AlertmanagerConfig's keys are in camelCase.");
      const name = known.find((one) => lettersOf(one) === lettersOf(OWN_NAMES[key] ?? key));
      if (!name && !needed.includes(key) && isNearMiss(key, known))
        refuse(entry, `unknown key "${key}"`, didYouMean(key, known.map(inCamelCase)));
      if (!name || entry.value === null || (isMap(entry.value) && "key" in entry.value)) return [];
      ownKey.set(name, key);
      if (name === "send_resolved") return [[name, flag(entry)]];
      if (name === "url" && kind === "webhook") return [[name, url(entry)]];
      if (!KEYED_LISTS.includes(name)) return name.endsWith("_config") ? [] : [[name, entry.value]];
      return [[name, Object.fromEntries(items(entry).map((item) => [text(item.at("key")), text(item.at("value"))]))]];
    });
    if (needed.length > 0) needsOneOf(written, needed);
    return located(Object.fromEntries(entries.flat()), (path) =>
      node.placeOf(path.map((step) => ownKey.get(step) ?? step)),
    );
  };
}

const integrations = Object.fromEntries(
  Object.entries(INTEGRATIONS).map(([kind, needed]) => [`${kind}Configs`, listOf(integration(kind, needed))]),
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
