import { unescape as unescapeUrl } from "node:querystring";
import type { z } from "zod";
import { SECOND } from "../../base/duration.js";

/** An HTTP API of the alerting stack. */
export interface Api {
  /** It may have a path prefix, as Mimir's and Thanos's do. */
  url: string;
  /** Asked for each request, so that a rotated token takes effect. */
  headers?(): Readonly<Record<string, string>>;
}

/** Its message holds no URL, header or text of the server's, as any of them may hold a secret. */
export class ApiError extends Error {}

/** Unlike a refusal, it says nothing of what the API offers. */
export class NoAnswer extends ApiError {}

const TIMEOUT = 10 * SECOND;

export interface Call {
  verb?: string;
  query?: Record<string, string>;
  /** Bytes go as they are, and anything else as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
  timeout?: number;
}

export function noAnswer(path: string): (error: Error & { cause?: { code?: string } }) => never {
  return (error) => {
    throw new NoAnswer(`${path} gave no answer (${error.cause?.code ?? error.name})`);
  };
}

/** Redirects are not followed, so that no credential goes elsewhere. */
export function sendTo(api: Api, path: string, call: Call = {}): Promise<Response> {
  const url = new URL(api.url);
  url.pathname = url.pathname.replace(/\/*$/, path);
  for (const [name, value] of Object.entries(call.query ?? {})) url.searchParams.set(name, value);
  const body = call.body === undefined || call.body instanceof Uint8Array ? call.body : JSON.stringify(call.body);
  const user = url.username && Buffer.from(unescapeUrl(`${url.username}:${url.password}`)).toString("base64");
  url.username = url.password = "";
  const headers = {
    ...(body && { "content-type": "application/json" }),
    ...call.headers,
    ...(user && { authorization: `Basic ${user}` }),
    ...api.headers?.(),
  };
  const signal = AbortSignal.timeout(call.timeout ?? TIMEOUT);
  const send = (): Promise<Response> => fetch(url, { method: call.verb, headers, body, signal, redirect: "manual" });
  // A connection that was kept alive may be closed just as it is used.
  return (call.verb ? send() : send().catch(send)).catch(noAnswer(path));
}

export async function callApi<T>(api: Api, path: string, shape: z.ZodType<T>, call: Call = {}): Promise<T> {
  const reply = await sendTo(api, path, call);
  const text = await reply.text().catch(noAnswer(path));
  if (!reply.ok) throw new ApiError(`${path} answered HTTP ${reply.status}`);
  try {
    return shape.parse(text === "" ? undefined : JSON.parse(text));
  } catch {
    throw new ApiError(`${path} answered with something other than this API's JSON`);
  }
}
