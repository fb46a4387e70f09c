// Which settings of each integration are templates.
import type { Path } from "../../../base/document.js";
import type { Settings } from "../file/integrations.js";
import { lettersOf } from "../file/shape.js";
import { builtInTemplates } from "./built-in.js";
import type { Templates } from "./templates.js";

const ATTACHMENT =
  "title text fallback color pretext author_name author_link author_icon title_link thumb_url footer footer_icon image_url fields";

/** All the text under each of these keys is rendered. */
const TEMPLATED: Record<string, string> = {
  discord: "title message content",
  email: "from to headers text html",
  incidentio: "metadata",
  jira: "summary description project issue_type priority labels fields",
  mattermost: `${ATTACHMENT} channel username icon_url icon_emoji type attachments props priority`,
  msteams: "title summary text",
  msteamsv2: "title text",
  opsgenie: "message description source details responders tags note priority entity actions api_key",
  pagerduty:
    "description severity client client_url source class component group details images links routing_key service_key",
  pushover: "title message url url_title priority device sound token user_key",
  rocketchat: "title text message_text title_link image_url thumb_url color fields actions channel emoji icon_url",
  slack: `title text message_text pretext title_link fallback callback_id image_url thumb_url footer color fields actions
    channel username icon_emoji icon_url`,
  sns: "subject message api_url topic_arn phone_number target_arn attributes",
  telegram: "message",
  victorops: "entity_display_name state_message message_type monitoring_tool custom_fields routing_key",
  webex: "message room_id",
  webhook: "url payload",
  wechat: "message to_user to_party to_tag agent_id api_secret corp_id",
};

export interface Field {
  path: Path;
  /** The path, with dots. */
  name: string;
  text: string;
  isHtml: boolean;
}

/** Every piece of text in a value, however deep. */
export function textsIn(value: unknown, path: Path = []): { path: Path; text: string }[] {
  if (typeof value === "string") return [{ path, text: value }];
  if (typeof value !== "object" || !value) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    textsIn(inner, [...path, Array.isArray(value) ? Number(key) : key]),
  );
}

/** The templates that the user wrote for this integration: in its settings, or in place of one of its defaults. */
export function templatedFields(kind: string, settings: Settings, templates: Templates): Field[] {
  const defaultOf = (key: string): string | undefined => {
    const wanted = lettersOf(`${kind}.default.${key}`);
    const name = [...builtInTemplates.keys()].find((one) => lettersOf(one) === wanted);
    return name && templates.isCustomised(name) ? `{{ template "${name}" . }}` : undefined;
  };
  const all = { ...settings };
  if (kind === "email") {
    const headers = Object.entries(settings.headers ?? {}).map(([name, value]) => [
      /^subject$/i.test(name) ? "Subject" : name,
      value,
    ]);
    all.headers = { Subject: defaultOf("subject"), ...Object.fromEntries(headers) };
  }
  // The first version of PagerDuty's API has few fields.
  const keys =
    kind === "pagerduty" && (all.service_key || all.service_key_file)
      ? "description client client_url details service_key"
      : TEMPLATED[kind]!;
  return keys
    .split(/\s+/)
    .flatMap((key) => textsIn(all[key] ?? defaultOf(key), [key]))
    .map(({ path, text }) => ({ path, name: path.join("."), text, isHtml: isHtml(kind, path[0], settings) }));
}

function isHtml(kind: string, key: unknown, settings: Settings): boolean {
  if (kind === "telegram") return (settings.parse_mode ?? "HTML") === "HTML";
  if (kind === "pushover") return key === "message" && String(settings.html) === "true";
  return kind === "email" && key === "html";
}

/** To close an alert, Opsgenie is sent less than to open one. */
export function isUsed(kind: string, { path }: Field, isFiring: boolean): boolean {
  return isFiring || kind !== "opsgenie" || ["source", "details", "api_key"].includes(path[0] as string);
}

/** What a person reads. Links, headers and free-form details may hold credentials, so they are not shown. */
export function isShown({ name }: Field): boolean {
  return /^(?:(?:attachments\.\d+\.)?(?:title|pretext|text|fields\.\d+\.(?:title|value))|message|message_text|content|summary|description|(?:summary|description)\.template|subject|headers\.Subject|html|severity|state_message|entity_display_name)$/.test(
    name,
  );
}
