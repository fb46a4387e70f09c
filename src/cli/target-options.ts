// The arguments with which `probe`, `snapshot` and `monitor` name a real server.
import { constants } from "node:os";
import { parseDuration, SECOND } from "../base/duration.js";
import { InputError } from "../base/problem.js";
import { readSource } from "../base/read.js";
import { didYouMean } from "../base/suggest.js";
import { type ClientCredentials, HEADER_VALUE, type Secret } from "../mcp/probe/credentials.js";
import type { ProbeResult, ProberOptions } from "../mcp/probe/prober.js";
import type { SyntheticCall } from "../mcp/probe/synthetic.js";
import { DEFAULT_TIMEOUT, isHttpUrl, type ProbeTarget } from "../mcp/probe/target.js";
import { HEADER_NAME } from "../mcp/protocol/headers.js";
import { PROTOCOLS, type Protocol } from "../mcp/protocol/versions.js";
import { isObject, type JsonObject } from "../mcp/protocol/wire.js";

export interface TargetOptions {
  timeout?: string;
  protocol?: string;
  tokenEnv?: string;
  tokenFile?: string;
  headerEnv?: string[];
  headerFile?: string;
  tokenUrl?: string;
  clientId?: string;
  clientSecretEnv?: string;
  scope?: string;
  userAgent?: string;
  call?: string;
  arguments?: string;
  expect?: string;
  liveUrl?: string;
  readyUrl?: string;
  clientProfile?: string[];
  sizeBudget?: string;
}

export async function readTarget(words: string[], options: TargetOptions): Promise<ProbeTarget> {
  const { protocol, userAgent, liveUrl, readyUrl, sizeBudget, clientProfile } = options;
  if (protocol !== undefined && !PROTOCOLS.includes(protocol as Protocol)) {
    throw usage(`--protocol cannot be "${protocol}"`, didYouMean(protocol, PROTOCOLS));
  }
  if (userAgent !== undefined && !HEADER_VALUE.test(userAgent)) throw usage("--user-agent must be plain ASCII");
  if (sizeBudget !== undefined && !/^\d+$/.test(sizeBudget)) throw usage("--size-budget must be a number of bytes");
  const target: ProbeTarget = {
    ...addressOf(words),
    timeout: parseDurationFlag("--timeout", options.timeout) ?? DEFAULT_TIMEOUT,
    protocol: protocol as Protocol | undefined,
    userAgent,
    ...credentialsOf(options),
    call: callOf(options),
    health: { live: parseUrlFlag("--live-url", liveUrl), ready: parseUrlFlag("--ready-url", readyUrl) },
    sizeBudget: sizeBudget === undefined ? undefined : Number(sizeBudget),
    clients: clientProfile?.map((await import("../mcp/probe/client-profile-file.js")).readClientProfile),
  };
  if (target.command && (target.token || target.oauth || Object.keys(target.headers!).length > 0)) {
    throw usage(
      "a stdio server takes no token or header",
      "It inherits this command's environment: put its credentials there.",
    );
  }
  return target;
}

export function parseDurationFlag(option: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const ms = /^\d*\.\d+s$/.test(text) ? Number.parseFloat(text) * SECOND : parseDuration(text);
  if (!ms)
    throw usage(`${option} cannot be "${text}"`, "Give a duration above zero with its unit, such as 10s or 500ms.");
  return ms;
}

/** A signal alone would leave the server's session open, or its process running. */
export async function checkOnce(options: Omit<ProberOptions, "vantage">): Promise<ProbeResult> {
  const { createProber } = await import("../mcp/probe/prober.js");
  const prober = createProber({ ...options, vantage: "", everyList: true });
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.once(name, () => prober.abandon().then(() => process.exit(128 + constants.signals[name])));
  }
  return prober.check();
}

export function usage(message: string, next?: string): InputError {
  return new InputError({ message, next });
}

/** No message repeats a URL or a command, as either may hold a secret. */
function addressOf(words: string[]): Pick<ProbeTarget, "url" | "command"> {
  const [first = "", ...rest] = words;
  if (isHttpUrl(first) && rest.length === 0) return { url: first };
  const dashes = process.argv.indexOf("--");
  if (first !== "" && dashes >= 0 && process.argv.length - dashes - 1 === words.length) return { command: words };
  throw usage(
    words.length === 0
      ? "no server was named"
      : "the server must be one http:// or https:// URL, or a command after --",
    "For example: https://example.com/mcp, or: -- node server.js",
  );
}

export function parseUrlFlag(option: string, text: string | undefined): string | undefined {
  if (text !== undefined && !isHttpUrl(text)) throw usage(`${option} must be an http:// or https:// URL`);
  return text && new URL(text).href;
}

function credentialsOf(options: TargetOptions): Pick<ProbeTarget, "token" | "oauth" | "headers"> {
  const { tokenEnv, tokenFile, tokenUrl, clientId, clientSecretEnv, scope } = options;
  if ([tokenEnv, tokenFile, tokenUrl].filter((source) => source !== undefined).length > 1) {
    throw usage("give only one of --token-env, --token-file and --token-url");
  }
  let oauth: ClientCredentials | undefined;
  if (tokenUrl && clientId && clientSecretEnv) {
    oauth = {
      tokenUrl: parseUrlFlag("--token-url", tokenUrl)!,
      clientId,
      clientSecret: { env: clientSecretEnv },
      scope,
    };
  } else if ((tokenUrl ?? clientId ?? clientSecretEnv ?? scope) !== undefined) {
    throw usage("OAuth needs all of --token-url, --client-id and --client-secret-env");
  }
  const token = tokenEnv !== undefined ? { env: tokenEnv } : tokenFile !== undefined ? { file: tokenFile } : undefined;
  const headers = [...headersIn(options.headerFile), ...(options.headerEnv ?? []).map(headerFromEnv)];
  return { token, oauth, headers: Object.fromEntries(headers) };
}

function headerFromEnv(text: string): [string, Secret] {
  const [, name = "", env = ""] = /^([^=]*)=(.+)$/s.exec(text) ?? [];
  if (!HEADER_NAME.test(name)) throw usage("--header-env takes HEADER=VARIABLE", "For example: X-Api-Key=API_KEY");
  return [name, { env }];
}

function headersIn(path: string | undefined): [string, Secret][] {
  if (path === undefined) return [];
  const { file, text } = readSource(path);
  return text.split("\n").flatMap((line, i): [string, Secret][] => {
    if (/^\s*(#|$)/.test(line)) return [];
    const [, name = "", value = ""] = /^([^:]*):\s*(.*)$/s.exec(line.trim()) ?? [];
    if (HEADER_NAME.test(name) && HEADER_VALUE.test(value)) return [[name, { value }]];
    throw new InputError({
      file,
      line: i + 1,
      message: "this is not a header",
      next: "Write each as Name: value, in plain ASCII.",
    });
  });
}

export function parseArgumentsFlag(option: string, given: string | undefined): JsonObject | undefined {
  const args = given === undefined ? undefined : jsonOf(option, textOf(given));
  if (args === undefined || isObject(args)) return args;
  throw usage(`${option} must be a JSON object`, `For example: '{"id": 7}'`);
}

function callOf({ call, arguments: given, expect }: TargetOptions): SyntheticCall | undefined {
  if (call === undefined) {
    if ((given ?? expect) !== undefined)
      throw usage("--arguments and --expect need --call", "Name the tool with --call TOOL.");
    return undefined;
  }
  const args = parseArgumentsFlag("--arguments", given);
  const wanted = expect === undefined ? undefined : textOf(expect);
  if (wanted === "") throw usage("--expect is empty, so any result would meet it", "Give the text or JSON to expect.");
  const isJson = wanted !== undefined && /^(\{(?!\{)|[["])/.test(wanted);
  return { tool: call, arguments: args, expect: isJson ? jsonOf("--expect", wanted) : wanted };
}

function textOf(option: string): string {
  return option.startsWith("@") ? readSource(option.slice(1)).text.trim() : option;
}

function jsonOf(option: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw usage(
      `${option} is not valid JSON`,
      "Put it in single quotes, or give @FILE. Text that starts like JSON goes in a JSON string.",
    );
  }
}
