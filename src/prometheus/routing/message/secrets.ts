// Reports get posted on pull requests, so no text that we render may carry a credential into one.
import type { Path } from "../../../base/document.js";

const SECRET_KEY = /(?:^|_)(?:key|token|token_id|secret|password|credentials)$/;
const ADDRESS_KEY =
  /^(?:url|api_url|app_url|webhook_url|smarthost|to|from|chat_id|room_id|topic_arn|proxy_url|token_url)$/;
const IN_A_URL =
  /(?<=:\/\/)[^\s/@]+(?=@)|(?<=[?&;][\w-]*(?:key|token|secret|password|sig|signature|auth)=)[^\s&"'<>|)]+/gi;

/** Shorter ones can't be told from words. */
const SHORTEST = 6;

export function isSecret(path: Path): boolean {
  const key = String(path.at(-1));
  if (path.includes("http_headers")) return !path.includes("files");
  return SECRET_KEY.test(key) || (path.length === 1 && /^(?:\w*(?:api|webhook)_)?url$/.test(key));
}

/** Whether a message gets nowhere unless this setting is right. */
export function isSecretOrAddress(path: Path): boolean {
  const isOwn = path.length === 1 || ["http_config", "sigv4"].includes(path[0] as string);
  return isOwn && (isSecret(path) || ADDRESS_KEY.test(String(path.at(-1))));
}

export function masked(text: string, secrets: readonly string[]): string {
  const hide = (rest: string, secret: string): string =>
    secret.length < SHORTEST ? rest : rest.replaceAll(secret, "<secret>");
  return secrets.reduce(hide, text).replace(IN_A_URL, "<secret>");
}
