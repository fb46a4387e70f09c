// A running Alertmanager's config as a file that can be committed. Its status API hides only some of the secrets.

import { ownValue } from "../../../base/own-value.js";
import { isMap, type YamlMap, type YamlValue } from "../../files/yaml.js";
import { isNotificationTemplate } from "../message/templates.js";
import { INTEGRATIONS, SLACK_API } from "./integrations.js";

/** Neither looks like a placeholder: a running config has had its own filled in. */
const NO_TEXT = "removed";
const NO_URL = "https://removed.invalid/";

/** How it connects and signs in decides nothing that is tested. */
const CONNECTION = /^(http_config|tls_config|sigv4|auth_\w+|hello|app_url)$/;
const ADDRESS = /^(url|api_url|webhook_url)$/;
const CREDENTIAL = /(^|[_-])(key|apikey|token|token_id|secret|password|credentials|authorization|cookie|signature)$/i;
/** The team chooses the keys in these, so no name tells a secret from a constant. */
const CUSTOM = /^(details|headers|fields|custom_fields|metadata|attributes|payload)$/;
/** They say what a message is about, whom it is for, or what a field is called. */
const TELLING = /^(subject|to|cc|from|title|short)$/i;
const PERSONAL: YamlMap = { chat_id: "1", room_id: NO_TEXT, phone_number: NO_TEXT, smarthost: "removed.invalid:25" };
/** What these services refuse is tested, so their hosts stay. */
const SERVICES = /\.(pagerduty\.com|opsgenie\.com|telegram\.org|victorops\.com)$|^webexapis\.com$/;

type Mask = (text: string) => string;

/** `mask` takes out of free text what looks like a credential. The defaults under `global` are in each receiver already. */
export function withoutSecrets(config: YamlMap, mask: Mask): YamlMap {
  const { global, receivers, route, inhibit_rules, time_intervals, mute_time_intervals, templates } = config;
  const defaults = isMap(global) ? global : {};
  const receiver = (one: YamlValue): YamlValue =>
    mapEntries(one as YamlMap, (key, value) =>
      key.endsWith("_configs") && Array.isArray(value)
        ? value.map((settings) => integration(key.replace(/_configs$/, ""), settings as YamlMap, mask))
        : value,
    );
  const all = {
    global: defaults.resolve_timeout && { resolve_timeout: defaults.resolve_timeout },
    ...{ route, inhibit_rules, time_intervals, mute_time_intervals, templates },
    receivers: Array.isArray(receivers) ? receivers.map(receiver) : undefined,
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value)) as YamlMap;
}

function mapEntries(map: YamlMap, change: (key: string, value: YamlValue) => YamlValue | undefined): YamlMap {
  const entries = Object.entries(map).map(([key, value]) => [key, change(key, value)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function integration(name: string, settings: YamlMap, mask: Mask): YamlMap {
  const kind = ownValue(INTEGRATIONS, name);
  // Nothing is known of what a newer setting holds.
  if (!kind) return {};
  const standIn = (key: string): YamlValue => PERSONAL[key] ?? (ADDRESS.test(key) ? NO_URL : NO_TEXT);
  const kept = mapEntries(settings, (key, value) => {
    if (key === "send_resolved") return value;
    if (!Object.hasOwn(kind.fields, key) || CONNECTION.test(key) || key.endsWith("_file") || value === "")
      return undefined;
    // Pushover's is a link in the message.
    if (ADDRESS.test(key) && name !== "pushover") return addressFor(String(value));
    return Object.hasOwn(PERSONAL, key) ? standIn(key) : withoutCredentials(key, value, mask);
  });
  if (name === "slack")
    return { ...mapEntries(kept, (key, value) => (key === "app_token" ? undefined : value)), api_url: SLACK_API };
  if (name === "webex") kept.http_config = { authorization: { credentials: NO_TEXT } };
  for (const need of kind.needs.map((keys) => keys.split(" "))) {
    if (need.some((key) => kept[key])) continue;
    const key = need.find((one) => settings[`${one}_file`]) ?? need[0]!;
    kept[key] = standIn(key);
  }
  return kept;
}

function addressFor(url: string): string {
  const host = URL.parse(url)?.hostname ?? "";
  return SERVICES.test(host) ? `https://${host}/` : NO_URL;
}

function withoutCredentials(key: string, value: YamlValue, mask: Mask, isCustom = false): YamlValue {
  if (Array.isArray(value)) return value.map((item) => withoutCredentials(key, item, mask, isCustom));
  if (isMap(value))
    return mapEntries(value, (inner, held) => withoutCredentials(inner, held, mask, isCustom || CUSTOM.test(key)));
  if (value === null || value === "") return value;
  // A button's `value` is sent back to whoever handles it.
  if ((isCustom || key === "value") && !TELLING.test(key) && !isNotificationTemplate(value)) return NO_TEXT;
  // A key that is taken from the alert is no secret, and the page is lost if it comes out empty.
  const isFromAlert = isNotificationTemplate(value) && /^\{\{[^"`{}]*\}\}$/.test(value);
  return value === "<secret>" || (CREDENTIAL.test(key) && !isFromAlert) ? NO_TEXT : mask(value);
}
