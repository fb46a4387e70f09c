// Every kind of integration up to Alertmanager 0.34: its settings, which of them it needs, and its `send_resolved`.
import { flag, integer, refuse, text } from "../../files/fields.js";
import {
  goDuration,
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
  type Fields,
  listOf,
  mapOf,
  needs,
  needsOneOf,
  oneOf,
  reject,
  type Shape,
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

const http_config = httpConfig;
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

const headers: Shape = (node) => {
  const value = mapOf(text)(node);
  const names = Object.keys(value);
  const twice = names.find((name, i) => names.findIndex((other) => other.toLowerCase() === name.toLowerCase()) < i);
  return twice ? refuse(node.at(twice), `the header ${twice} is set twice`, "Remove one.") : value;
};

const customFields: Shape = (node) => {
  const value = mapOf(text)(node);
  const own = /^(?:routing_key|message_type|state_message|monitoring_tool|entity_(?:id|state|display_name))$/;
  const taken = Object.keys(value).find((name) => own.test(name));
  return taken ? refuse(node.at(taken), `Alertmanager sets ${taken} itself`, "Give the field another name.") : value;
};

const jiraText: Shape = (node) =>
  (typeof node.value === "string" ? text : section({ template: text, enable_update: flag }))(node);

const mattermostAttachment = {
  ...each("fallback color pretext text author_name author_link author_icon title title_link thumb_url footer"),
  ...each("footer_icon image_url"),
  fields: attachmentFields,
};

function chatWebhook(texts: string): Kind {
  const fields = { ...each(`webhook_url_file ${texts}`), webhook_url: url, http_config };
  return { sendResolved: true, fields, needs: ["webhook_url"] };
}

export const KINDS: Record<string, Kind> = {
  discord: chatWebhook("content title message username avatar_url"),
  email: {
    sendResolved: false,
    fields: {
      ...each(
        "to from hello html text auth_username auth_identity auth_password auth_password_file auth_secret auth_secret_file",
      ),
      ...each("require_tls force_implicit_tls", flag),
      smarthost: hostAndPort,
      headers,
      tls_config: tlsConfig,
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
  incidentio: {
    sendResolved: true,
    fields: {
      ...each("url_file alert_source_token alert_source_token_file"),
      url,
      max_alerts: integer,
      timeout,
      http_config,
    },
    needs: ["url"],
    check(settings) {
      const token = ["alert_source_token", "alert_source_token_file"];
      if (!settings.http_config) return;
      if ((settings.http_config as Settings).authorization) atMostOneOf(settings, ["http_config", ...token]);
      else needsOneOf(settings, token, ", or http_config.authorization");
    },
  },
  jira: {
    sendResolved: true,
    fields: {
      ...each("project priority issue_type reopen_transition resolve_transition wont_fix_resolution"),
      reopen_duration: durationText,
      ...each("summary description", jiraText),
      api_url: url,
      api_type: oneOf("auto", "cloud", "datacenter"),
      labels: listOf(text),
      fields: mapOf(anything),
      http_config,
    },
    needs: ["project", "issue_type", "api_url"],
  },
  mattermost: {
    sendResolved: true,
    fields: {
      ...chatWebhook("channel username icon_url icon_emoji type").fields,
      ...mattermostAttachment,
      attachments: listOf(section(mattermostAttachment)),
      props: section(each("card")),
      priority: section({ priority: text, requested_ack: flag, persistent_notifications: flag }),
    },
    needs: ["webhook_url"],
  },
  msteams: chatWebhook("title summary text"),
  msteamsv2: chatWebhook("title text"),
  opsgenie: {
    sendResolved: true,
    fields: {
      ...each("api_key api_key_file message description source entity actions tags note priority"),
      api_url: url,
      details: mapOf(text),
      responders: listOf(responder),
      update_alerts: flag,
      http_config,
    },
    needs: ["api_key"],
  },
  pagerduty: {
    sendResolved: true,
    fields: {
      ...each(
        "service_key service_key_file routing_key routing_key_file client client_url description source severity",
      ),
      ...each("class component group"),
      url,
      details: mapOf(anything),
      images: listOf(section(each("src alt href"))),
      links: listOf(section(each("href text"))),
      timeout,
      http_config,
    },
    needs: ["routing_key service_key"],
  },
  pushover: {
    sendResolved: true,
    fields: {
      ...each("user_key user_key_file token token_file title message url url_title device sound priority"),
      ...each("retry expire ttl", goDuration),
      ...each("html monospace", flag),
      http_config,
    },
    needs: ["user_key", "token"],
    check: (settings) => atMostOneOf(settings, ["html", "monospace"]),
  },
  rocketchat: {
    sendResolved: false,
    fields: {
      ...each(
        "token token_file token_id token_id_file channel color title title_link text emoji icon_url image_url thumb_url",
      ),
      ...each("short_fields link_names", flag),
      api_url: url,
      fields: listOf(section(attachmentField)),
      actions: listOf(mapOf(text)),
      http_config,
    },
    needs: ["token", "token_id"],
  },
  slack: {
    sendResolved: false,
    fields: {
      ...each(
        "api_url_file app_token app_token_file channel username color title title_link pretext text message_text",
      ),
      ...each("footer fallback callback_id icon_emoji icon_url image_url thumb_url"),
      ...each("api_url app_url", url),
      ...each("short_fields link_names update_message", flag),
      fields: attachmentFields,
      actions: listOf(slackAction),
      mrkdwn_in: listOf(text),
      timeout,
      http_config,
    },
    needs: ["api_url app_token"],
    check(settings) {
      atMostOneOf(settings, ["api_url", "api_url_file", "app_token", "app_token_file"]);
      if (!settings.update_message || settings.api_url === SLACK_API || !`${settings.api_url}`.startsWith("http"))
        return;
      reject(
        settings,
        ["update_message"],
        "update_message doesn't work with an incoming webhook",
        "Remove it, or use a bot token.",
      );
    },
  },
  sns: {
    sendResolved: true,
    fields: {
      ...each("api_url topic_arn phone_number target_arn subject message"),
      sigv4: section({
        ...each("region access_key secret_key profile role_arn external_id service_name"),
        use_fips_sts_endpoint: flag,
      }),
      attributes: mapOf(text),
      use_aws_http_client: flag,
      http_config,
    },
    needs: ["topic_arn target_arn phone_number"],
    check: (settings) => atMostOneOf(settings, ["topic_arn", "target_arn", "phone_number"]),
  },
  telegram: {
    sendResolved: true,
    fields: {
      ...each("bot_token bot_token_file chat_id_file message"),
      ...each("chat_id message_thread_id", secretNumber),
      api_url: url,
      disable_notifications: flag,
      parse_mode: oneOf("Markdown", "MarkdownV2", "HTML"),
      http_config,
    },
    needs: ["bot_token", "chat_id"],
  },
  victorops: {
    sendResolved: true,
    fields: {
      ...each("api_key api_key_file routing_key message_type state_message entity_display_name monitoring_tool"),
      api_url: url,
      custom_fields: customFields,
      http_config,
    },
    needs: ["routing_key", "api_key"],
  },
  webex: {
    sendResolved: true,
    fields: { ...each("message room_id"), api_url: url, http_config },
    needs: ["room_id", "http_config"],
    check: (settings) => settings.http_config && needs("authorization")(settings.http_config as Settings),
  },
  webhook: {
    sendResolved: true,
    fields: {
      url: urlOrEmpty,
      url_file: text,
      max_alerts: integer,
      timeout,
      payload: anything,
      http_config,
    },
    needs: ["url"],
  },
  wechat: {
    sendResolved: false,
    fields: {
      ...each("api_secret api_secret_file corp_id message to_user to_party to_tag agent_id"),
      api_url: url,
      message_type: oneOf("text", "markdown"),
      http_config,
    },
    needs: ["api_secret", "corp_id"],
  },
};
