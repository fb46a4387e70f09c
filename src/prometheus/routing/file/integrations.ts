// Every kind of integration up to Alertmanager 0.35: its settings, which of them it needs, and its `send_resolved`.
import { flag, integer, refuse, text } from "../../files/fields.js";
import {
  goDurationText,
  hostAndPort,
  httpConfig,
  secretNumber,
  timeout,
  tlsConfig,
  url,
  urlOrEmpty,
} from "./connection.js";
import {
  anything,
  atMostOneOf,
  durationText,
  each,
  type FieldReader,
  type Fields,
  listOf,
  mapOf,
  needs,
  needsOneOf,
  oneOf,
  reject,
  section,
} from "./shape.js";

export const SLACK_API = "https://slack.com/api/chat.postMessage";

export type Settings = Record<string, unknown>;

interface Kind {
  sendResolved: boolean;
  fields: Fields;
  /** Each entry lists settings of which one is needed. A `_file` twin does as well, and so does a `global` default. */
  needs: string[];
  instead?: Map<string, string>;
  check?: (settings: Settings) => void;
}

const attachmentField = { ...each("title value"), short: flag };
const attachmentFields = listOf(section(attachmentField, needs("title", "value")));

const slackAction = section(
  {
    ...each("type text url style name value"),
    confirm: section(each("text title ok_text dismiss_text"), needs("text")),
  },
  (action) => {
    needs("type", "text")(action);
    needsOneOf(action, ["url", "name"]);
  },
);

const responderType = oneOf("team", "teams", "user", "escalation", "schedule");
const responder = section(
  {
    ...each("id name username"),
    type: (node) => (/\{\{|^(teams?|user|escalation|schedule)$/i.test(text(node)) ? text : responderType)(node),
  },
  (value) => {
    needs("type")(value);
    needsOneOf(value, ["id", "name", "username"]);
  },
);

const headers: FieldReader = (node) => {
  const value = mapOf(text)(node);
  const names = Object.keys(value);
  const twice = names.find((name, i) => names.findIndex((other) => other.toLowerCase() === name.toLowerCase()) < i);
  return twice ? refuse(node.at(twice), `the header ${twice} is set twice`, "Remove one.") : value;
};

const customFields: FieldReader = (node) => {
  const value = mapOf(text)(node);
  const own = /^(?:routing_key|message_type|state_message|monitoring_tool|entity_(?:id|state|display_name))$/;
  const taken = Object.keys(value).find((name) => own.test(name));
  return taken ? refuse(node.at(taken), `Alertmanager sets ${taken} itself`, "Give the field another name.") : value;
};

const jiraText: FieldReader = (node) =>
  (typeof node.value === "string" ? text : section({ template: text, enable_update: flag }))(node);

/** A setting has one shape wherever it stands, unless its kind says otherwise. One that isn't here is text. */
const SHAPES: Fields = {
  ...each("url api_url app_url webhook_url", url),
  ...each("require_tls force_implicit_tls update_alerts monospace short_fields link_names update_message", flag),
  ...each("post_updates_to_thread use_aws_http_client disable_notifications", flag),
  ...each("retry expire ttl", goDurationText),
  ...each("chat_id message_thread_id", secretNumber),
  ...each("labels mrkdwn_in", listOf(text)),
  fields: attachmentFields,
  http_config: httpConfig,
  max_alerts: integer,
  smarthost: hostAndPort,
  timeout,
  tls_config: tlsConfig,
};

/** Fields from their names. `name*` stands for `name` and `name_file`. */
function named(names: string): Fields {
  const keys = names.replace(/(\w+)\*/g, "$1 $1_file").split(/\s+/);
  return Object.fromEntries(keys.map((key) => [key, SHAPES[key] ?? text]));
}

/** Most kinds speak HTTP, and send resolved alerts. */
function kind(names: string, needs: string[], { fields, ...rest }: Partial<Kind> = {}): Kind {
  return { sendResolved: true, fields: { ...named(`${names} http_config`), ...fields }, needs, ...rest };
}

const MATTERMOST_ATTACHMENT = `fallback color pretext text author_name author_link author_icon title title_link
  thumb_url footer footer_icon image_url fields`;

export const INTEGRATIONS: Record<string, Kind> = {
  discord: kind("webhook_url* content title message username avatar_url", ["webhook_url"]),
  email: {
    sendResolved: false,
    fields: {
      ...named(`to from hello html text auth_username auth_identity auth_password* auth_secret* require_tls
        force_implicit_tls smarthost tls_config`),
      headers,
      threading: section({ enabled: flag, thread_by_date: oneOf("none", "daily") }, (threading) => {
        if (threading.enabled) needs("thread_by_date")(threading);
      }),
    },
    needs: ["to", "smarthost", "from"],
    instead: new Map([
      ["subject", "Write it as headers: { Subject: … }."],
      ["body", "Rename it to html or text."],
    ]),
  },
  incidentio: kind("url* alert_source_token* max_alerts timeout", ["url"], {
    fields: { metadata: mapOf(text) },
    check(settings) {
      const token = ["alert_source_token", "alert_source_token_file"];
      if (!settings.http_config) return;
      if ((settings.http_config as Settings).authorization) atMostOneOf(settings, ["http_config", ...token]);
      else needsOneOf(settings, token, ", or http_config.authorization");
    },
  }),
  jira: kind(
    "project priority issue_type reopen_transition resolve_transition wont_fix_resolution api_url labels",
    ["project", "issue_type", "api_url"],
    {
      fields: {
        ...each("summary description", jiraText),
        reopen_duration: durationText,
        api_type: oneOf("auto", "cloud", "datacenter"),
        fields: mapOf(anything),
      },
    },
  ),
  mattermost: kind(`webhook_url* channel username icon_url icon_emoji type ${MATTERMOST_ATTACHMENT}`, ["webhook_url"], {
    fields: {
      attachments: listOf(section(named(MATTERMOST_ATTACHMENT))),
      props: section(each("card")),
      priority: section({ priority: text, requested_ack: flag, persistent_notifications: flag }),
    },
  }),
  msteams: kind("webhook_url* title summary text", ["webhook_url"]),
  msteamsv2: kind("webhook_url* title text", ["webhook_url"]),
  opsgenie: kind(
    "api_key* api_url message description source entity actions tags note priority update_alerts",
    ["api_key"],
    { fields: { details: mapOf(text), responders: listOf(responder) } },
  ),
  pagerduty: kind(
    "service_key* routing_key* url client client_url description source severity class component group timeout",
    ["routing_key service_key"],
    {
      fields: {
        details: mapOf(anything),
        images: listOf(section(each("src alt href"))),
        links: listOf(section(each("href text"))),
      },
    },
  ),
  pushover: kind(
    "user_key* token* title message url_title device sound priority retry expire ttl monospace",
    ["user_key", "token"],
    { fields: { url: text, html: flag }, check: (settings) => atMostOneOf(settings, ["html", "monospace"]) },
  ),
  rocketchat: kind(
    `token* token_id* api_url channel color title title_link text emoji icon_url image_url thumb_url short_fields
      link_names message_text`,
    ["token", "token_id"],
    { sendResolved: false, fields: { fields: listOf(section(attachmentField)), actions: listOf(mapOf(text)) } },
  ),
  slack: kind(
    `api_url* app_token* app_url channel username color title title_link pretext text message_text footer fallback
      callback_id icon_emoji icon_url image_url thumb_url short_fields link_names update_message fields mrkdwn_in timeout
      post_updates_to_thread`,
    ["api_url app_token"],
    { sendResolved: false, fields: { actions: listOf(slackAction) }, check: checkSlack },
  ),
  sns: kind(
    "topic_arn phone_number target_arn subject message use_aws_http_client",
    ["topic_arn target_arn phone_number"],
    {
      fields: {
        api_url: text,
        sigv4: section({
          ...each("region access_key secret_key profile role_arn external_id service_name"),
          use_fips_sts_endpoint: flag,
        }),
        attributes: mapOf(text),
      },
      check: (settings) => atMostOneOf(settings, ["topic_arn", "target_arn", "phone_number"]),
    },
  ),
  telegram: kind(
    "bot_token* chat_id* message message_thread_id api_url disable_notifications timeout",
    ["bot_token", "chat_id"],
    { fields: { parse_mode: oneOf("Markdown", "MarkdownV2", "HTML") } },
  ),
  victorops: kind(
    "api_key* api_url routing_key message_type state_message entity_display_name monitoring_tool",
    ["routing_key", "api_key"],
    { fields: { custom_fields: customFields } },
  ),
  webex: kind("message room_id api_url", ["room_id", "http_config"], {
    check: (settings) => settings.http_config && needs("authorization")(settings.http_config as Settings),
  }),
  webhook: kind("url_file max_alerts timeout", ["url"], { fields: { url: urlOrEmpty, payload: anything } }),
  wechat: kind("api_secret* api_url corp_id message to_user to_party to_tag agent_id", ["api_secret", "corp_id"], {
    sendResolved: false,
    fields: { message_type: oneOf("text", "markdown") },
  }),
};

function checkSlack(settings: Settings): void {
  atMostOneOf(settings, ["api_url", "api_url_file", "app_token", "app_token_file"]);
  if (!settings.update_message || settings.api_url === SLACK_API || !`${settings.api_url}`.startsWith("http")) return;
  const message = "update_message doesn't work with an incoming webhook";
  reject(settings, ["update_message"], message, "Remove it, or use a bot token.");
}
