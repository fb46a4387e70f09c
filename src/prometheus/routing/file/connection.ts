// The settings with which Alertmanager reaches a receiver. They are checked, and never used.
import { flag, integer, refuse, text } from "../../files/fields.js";
import { isPlaceholder } from "./placeholders.js";
import {
  anything,
  atMostOneOf,
  each,
  type FieldReader,
  inlineOrFile,
  listOf,
  mapOf,
  needs,
  needsOneOf,
  oneOf,
  reject,
  section,
} from "./shape.js";

/** Its message never repeats the value, which is often a secret. */
function address(isValid: (value: string) => boolean, expected: string): FieldReader<string> {
  return (node) => {
    const value = text(node);
    if (isValid(value) || isPlaceholder(value)) return value;
    const next = `Mend it, or write a placeholder such as \${NAME} if it is filled in at deployment.`;
    return refuse(node, `${String(node.path.at(-1))} must be ${expected}`, next);
  };
}

export function isUrl(value: string): boolean {
  const hasBadEscape = /%(?![\da-f]{2})/i.test(value.split("?")[0]!);
  return (
    /^https?:\/\/(?:[^/?#\s]*@)?(?:\[[^\]]+\]|[^/?#\s:@{}|\\^`]+)(?::\d*)?(?:[/?#]\P{Cc}*)?$/iu.test(value) &&
    !hasBadEscape
  );
}

export const url = address(isUrl, "a URL that starts with http:// or https://");
export const urlOrEmpty: FieldReader = (node) => text(node) && url(node);
export const isHostAndPort = (value: string): boolean => /^(?:(?:\[[^\]]*\]|[^:[\]]*):[^:[\]]+)?$/.test(value);
export const hostAndPort = address(isHostAndPort, "a host:port");

export const secretNumber: FieldReader = (node) => (isPlaceholder(text(node)) ? text(node) : integer(node));

/** Go's own durations, unlike Prometheus's, have fractions and no days. */
export const goDurationText: FieldReader = (node) => {
  const value = text(node);
  if (value === "0" || /^[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[nuµμm]?s|m|h))+$/.test(value)) return value;
  return refuse(node, `"${value}" is not a duration`, "Write it in hours, minutes or seconds, such as 30s or 1h30m.");
};

/** A bare number counts nanoseconds. */
export const timeout: FieldReader = (node) => (/^\d+$/.test(text(node)) ? integer : goDurationText)(node);

export const tlsConfig = section(
  {
    ...each("ca ca_file ca_ref cert cert_file cert_ref key key_file key_ref server_name"),
    ...each("min_version max_version", oneOf("TLS10", "TLS11", "TLS12", "TLS13")),
    insecure_skip_verify: flag,
  },
  (tls: Record<string, unknown>) => {
    inlineOrFile(tls);
    const halves = ["cert", "key"].map((name) => [name, `${name}_file`, `${name}_ref`]);
    if (halves.flat().some((name) => tls[name])) for (const half of halves) needsOneOf(tls, half);
  },
);

const PROXY = {
  ...each("proxy_url no_proxy"),
  proxy_from_environment: flag,
  proxy_connect_header: mapOf(listOf(text)),
};

const oauth2 = section(
  {
    ...each(`client_id client_secret client_secret_file client_secret_ref token_url grant_type signature_algorithm iss
      audience client_certificate_key_id client_certificate_key client_certificate_key_file client_certificate_key_ref`),
    ...PROXY,
    claims: anything,
    scopes: listOf(text),
    endpoint_params: mapOf(text),
    tls_config: tlsConfig,
  },
  needs("client_id", "token_url"),
);

export const httpConfig = section(
  {
    ...each("bearer_token bearer_token_file"),
    ...each("follow_redirects enable_http2", flag),
    ...PROXY,
    basic_auth: section(each("username username_file username_ref password password_file password_ref"), inlineOrFile),
    authorization: section(each("type credentials credentials_file credentials_ref"), (value) => {
      inlineOrFile(value);
      if (/^\s*basic\s*$/i.test(`${value.type}`)) reject(value, ["type"], "type cannot be Basic", "Use basic_auth.");
    }),
    oauth2,
    tls_config: tlsConfig,
    http_headers: mapOf(section(each("values secrets files", listOf(text)))),
  },
  (value: Record<string, unknown>) => {
    atMostOneOf(value, ["basic_auth", "authorization", "oauth2", "bearer_token", "bearer_token_file"]);
    atMostOneOf(value, ["proxy_url", "proxy_from_environment"]);
    if (value.no_proxy) needs("proxy_url")(value);
    if (value.proxy_connect_header) needsOneOf(value, ["proxy_url", "proxy_from_environment"]);
  },
);
