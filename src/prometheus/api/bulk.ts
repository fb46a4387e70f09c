// Requests whose answers may be large or slow.

import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE, SECOND } from "../../base/duration.js";
import { LIMITS } from "../../base/limits.js";
import { readBody } from "./body.js";
import { type Api, ApiError, type Call, noAnswer, sendTo } from "./request.js";

/** Prometheus's own default for a query. */
const TIMEOUT = 2 * MINUTE;
const BUSY = [429, 502, 503];
const PAUSES = [0.5 * SECOND, 2 * SECOND];
const LONGEST_PAUSE = 30 * SECOND;

export class Refusal extends ApiError {
  constructor(
    path: string,
    readonly status: number,
  ) {
    super(`${path} answered HTTP ${status}`);
  }
}

export interface BulkAnswer {
  headers: Headers;
  body: Buffer;
}

/** A server that is busy gets the pause that it asks for, and two more tries. */
export async function fetchBulk(api: Api, path: string, call: Call): Promise<BulkAnswer> {
  for (let tries = 0; ; tries++) {
    const reply = await sendTo(api, path, { ...call, timeout: TIMEOUT });
    const body = await readBody(reply, LIMITS.historyBytes).catch(noAnswer(path));
    if (!body) throw new ApiError(`${path} answered with more than ${LIMITS.historyBytes / 2 ** 20} MiB`);
    if (reply.ok) return { headers: reply.headers, body };
    if (!BUSY.includes(reply.status) || tries === PAUSES.length) throw new Refusal(path, reply.status);
    await sleep(Math.min(LONGEST_PAUSE, Number(reply.headers.get("retry-after")) * SECOND || PAUSES[tries]!));
  }
}
