// From what a user says about a real server to the options of its prober.
import { SECOND } from "../../base/duration.js";
import { realClock } from "../protocol/real/clock.js";
import { realSend } from "../protocol/real/send.js";
import { realSpawn } from "../protocol/real/spawn.js";
import type { Endpoint, Headers } from "../protocol/wire.js";
import { type ClientCredentials, grantedToken, readSecret, type Secret, storedToken } from "./credentials.js";
import type { TokenSource } from "./discover.js";
import type { ProberOptions } from "./prober.js";
import type { Redactor } from "./redact.js";

export interface ProbeTarget
  extends Pick<ProberOptions, "timeout" | "protocol" | "call" | "health" | "clients" | "sizeBudget"> {
  /** It has either a URL or a command. */
  url?: string | undefined;
  command?: string[] | undefined;
  /** Changes to the command's environment. Undefined removes a variable. */
  env?: Record<string, string | Secret | undefined> | undefined;
  cwd?: string | undefined;
  token?: Secret | undefined;
  oauth?: ClientCredentials | undefined;
  headers?: Record<string, string | Secret> | undefined;
  userAgent?: string | undefined;
}

export const DEFAULT_TIMEOUT = 10 * SECOND;

export const SECRET_NAME = /token|secret|password|passwd|credential|key|auth/i;
/** Shorter values in a query or a variable are mostly settings. */
const SHORTEST_GUESS = 8;

export function isHttpUrl(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}

/** The name by which an authorization server knows the server at this URL. */
export function resourceIndicator(url: string): string {
  const { origin, pathname } = new URL(url);
  return pathname === "/" ? origin : origin + pathname;
}

/** Reads the target's secrets, and tells the redactor of each. */
export function connectionTo(target: ProbeTarget, redactor: Redactor): Omit<ProberOptions, "vantage"> {
  const { timeout, protocol, call, health, clients, sizeBudget } = target;
  return {
    ...{ timeout, protocol, call, health, clients, sizeBudget, redactor },
    clock: realClock,
    random: Math.random,
    send: realSend,
    endpoint: endpointOf(target, redactor),
    token: tokenOf(target, redactor),
    headers: headersOf(target, redactor),
  };
}

function endpointOf({ url, command = [], env: changes = {}, cwd }: ProbeTarget, redactor: Redactor): Endpoint {
  const guess = (value = ""): void => redactor.add(value.length >= SHORTEST_GUESS ? value : undefined);
  if (url) {
    const { href, password, searchParams } = new URL(url);
    redactor.add(password);
    for (const value of searchParams.values()) guess(value);
    return { url: href, send: realSend };
  }
  const env = { ...process.env };
  for (const [name, value] of Object.entries(changes)) {
    env[name] = typeof value === "object" ? readSecret(value, redactor) : value;
  }
  for (const [name, value] of Object.entries(env)) if (SECRET_NAME.test(name)) guess(value);
  return { spawn: realSpawn(command[0]!, command.slice(1), { env, cwd }) };
}

function tokenOf({ url, token, oauth, timeout }: ProbeTarget, redactor: Redactor): TokenSource | undefined {
  if (!oauth) return token && storedToken(token, redactor);
  const fetching = { send: realSend, clock: realClock, timeout: timeout / 2, redactor };
  return grantedToken({ ...oauth, resource: oauth.resource ?? (url && resourceIndicator(url)) }, fetching);
}

function headersOf({ headers = {}, userAgent }: ProbeTarget, redactor: Redactor): Headers {
  const entries = Object.entries(headers).map(([name, given]) => {
    const value = typeof given === "string" ? given : readSecret(given, redactor);
    if (SECRET_NAME.test(name) || /cookie/i.test(name))
      for (const part of [value, value.split(" ").at(-1)]) redactor.add(part);
    return [name.toLowerCase(), value];
  });
  return Object.fromEntries(userAgent ? [...entries, ["user-agent", userAgent]] : entries);
}
