// The `global` section, and how its defaults meet the needs of integrations.
import { flag } from "../../files/fields.js";
import { hostAndPort, httpConfig, tlsConfig, url } from "./connection.js";
import { INTEGRATIONS, type Settings, SLACK_API } from "./integrations.js";
import {
  atMostOneOf,
  durationText,
  each,
  type FieldReader,
  type Fields,
  inlineOrFile,
  listOf,
  needsOneOf,
  section,
} from "./shape.js";

const GLOBAL_FIELDS: Fields = {
  ...each(`smtp_from smtp_hello smtp_auth_username smtp_auth_identity smtp_auth_password smtp_auth_password_file
    smtp_auth_secret smtp_auth_secret_file slack_api_url_file slack_app_token slack_app_token_file opsgenie_api_key
    opsgenie_api_key_file wechat_api_secret wechat_api_secret_file wechat_api_corp_id victorops_api_key
    victorops_api_key_file telegram_bot_token telegram_bot_token_file rocketchat_token rocketchat_token_file
    rocketchat_token_id rocketchat_token_id_file mattermost_webhook_url_file`),
  ...each(
    `jira_api_url slack_api_url slack_app_url pagerduty_url opsgenie_api_url wechat_api_url victorops_api_url
    telegram_api_url webex_api_url rocketchat_api_url mattermost_webhook_url`,
    url,
  ),
  ...each("smtp_require_tls smtp_force_implicit_tls", flag),
  resolve_timeout: durationText,
  smtp_smarthost: hostAndPort,
  smtp_tls_config: tlsConfig,
  http_config: httpConfig,
};

export const globalSettings = (isRunning = false): FieldReader<Settings> =>
  section(GLOBAL_FIELDS, (settings) => {
    if (isRunning) return;
    inlineOrFile(settings);
    if (settings.slack_api_url === (settings.slack_app_url ?? SLACK_API)) return;
    atMostOneOf(settings, ["slack_api_url", "slack_api_url_file", "slack_app_token", "slack_app_token_file"]);
  });

/** The key under `global` that would hold the default for an integration's setting. */
export function globalKey(kind: string, key: string): string {
  return `${kind === "email" ? "smtp" : kind}_${key === "corp_id" ? "api_corp_id" : key}`;
}

/** The `KIND_configs` keys of a receiver. Their needs can be met by `global`, as it stands in the document. */
export function integrationFields(global: Settings, isRunning = false): Fields {
  return Object.fromEntries(
    Object.entries(INTEGRATIONS).map(([name, kind]) => {
      const check = (settings: Settings): void => {
        if (name !== "email") inlineOrFile(settings);
        kind.check?.(settings);
        for (const need of kind.needs) {
          const keys = need.split(" ").flatMap((key) => (`${key}_file` in kind.fields ? [key, `${key}_file`] : key));
          const defaults = keys.map((key) => globalKey(name, key)).filter((key) => key in GLOBAL_FIELDS);
          if (defaults.some((key) => global[key])) continue;
          needsOneOf(settings, keys, defaults[0] && `, or ${defaults[0]} under global`);
        }
      };
      return [
        `${name}_configs`,
        listOf(section({ ...kind.fields, send_resolved: flag } as Fields, isRunning ? undefined : check, kind.instead)),
      ];
    }),
  );
}
