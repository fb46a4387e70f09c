import { InputError, type Place } from "../../base/problem.js";
import { readSource } from "../../base/read.js";
import type { Clock, Send } from "../protocol/wire.js";
import type { TokenSource } from "./discover.js";
import { fetchOnce } from "./fetch-once.js";
import type { Redactor } from "./redact.js";

/** Where a secret is kept. It never stands in a config file or on a command line. */
export type Secret = { env: string; place?: Place } | { file: string } | { value: string };

export interface ClientCredentials {
  tokenUrl: string;
  clientId: string;
  clientSecret: Secret;
  scope?: string | undefined;
  /** The server's URL, unless this says otherwise. */
  resource?: string | undefined;
  /** Whether the secret goes in an `Authorization: Basic` header or in the form. */
  method?: "basic" | "post" | undefined;
}

export const HEADER_VALUE = /^[\t\x20-\x7e]+$/;
const OAUTH_ERRORS = /^(invalid_(request|client|grant|scope|target)|unauthorized_client|unsupported_grant_type)$/;

export function readSecret(secret: Secret, redactor: Redactor): string {
  const value =
    "value" in secret
      ? secret.value
      : "env" in secret
        ? process.env[secret.env]?.trim()
        : readSource(secret.file).text.trim();
  if ("value" in secret || (value && HEADER_VALUE.test(value))) {
    redactor.add(value);
    return value!;
  }
  const problem = value ? "must hold a single line of plain ASCII" : "is empty";
  if ("file" in secret) {
    throw new InputError({ file: secret.file, message: `this file ${problem}`, next: "Put only the secret in it." });
  }
  // What was given as a name may be the secret itself.
  const name = /^[A-Z_][A-Z\d_]*$/.test(secret.env) ? secret.env : "that was named";
  throw new InputError({
    ...secret.place,
    message: `the environment variable ${name} ${value === undefined ? "is not set" : problem}`,
    next: "Put the secret in a variable, and give that variable's name.",
  });
}

/** Reads it anew for each check, so that a rotated file takes effect. */
export function storedToken(secret: Secret, redactor: Redactor): TokenSource {
  const read = (): string => readSecret(secret, redactor).replace(/^bearer +/i, "");
  read();
  return read;
}

/** Gets tokens by the OAuth client credentials grant, and keeps each until it nears its end or is refused. */
export function grantedToken(
  { tokenUrl, clientId, clientSecret, scope, resource, method = "basic" }: ClientCredentials,
  { redactor, ...fetching }: { send: Send; clock: Clock; timeout: number; redactor: Redactor },
): TokenSource {
  readSecret(clientSecret, redactor);
  let held: { token: string; until: number } | undefined;
  return async (refused) => {
    const now = fetching.clock.now();
    if (held && held.token !== refused && now < held.until) return held.token;
    const secret = readSecret(clientSecret, redactor);
    const form = new URLSearchParams({
      grant_type: "client_credentials",
      ...(scope && { scope }),
      ...(resource && { resource }),
    });
    const headers: Record<string, string> = {
      "content-type": "application/x-www-form-urlencoded",
      accept: "application/json",
    };
    if (method === "post") {
      form.set("client_id", clientId);
      form.set("client_secret", secret);
    } else {
      const basic = Buffer.from([clientId, secret].map(encodeURIComponent).join(":")).toString("base64");
      redactor.add(basic);
      headers.authorization = `Basic ${basic}`;
    }
    const request = { verb: "POST", url: tokenUrl, headers, body: form.toString() };
    const { outcome, detail, result = {} } = await fetchOnce(request, { ...fetching, json: true });
    const { access_token: token, expires_in: seconds, error } = result;
    if (outcome !== "ok" || typeof token !== "string" || !HEADER_VALUE.test(token)) {
      const code = typeof error === "string" && OAUTH_ERRORS.test(error) ? `, ${error}` : "";
      throw new Error(`the token endpoint gave no token (${detail}${code})`);
    }
    held = { token, until: now + 0.9 * 1000 * (Number(seconds) || Infinity) };
    return token;
  };
}
