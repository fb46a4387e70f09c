// The one call that the probe was told to make, and the judgement of its result.
import { mismatchOf } from "../catalog/expected.js";
import { flawOfJson, type Tool } from "../catalog/tool.js";
import type { Client } from "../protocol/client.js";
import { failure, type Response } from "../protocol/response.js";
import { isModern } from "../protocol/versions.js";
import type { JsonObject } from "../protocol/wire.js";
import type { Inquiry } from "./inquiry.js";
import { flawOfResult } from "./result.js";
import { stillAnswers } from "./survival.js";

export interface SyntheticCall {
  tool: string;
  arguments?: JsonObject | undefined;
  /** A string must occur in the result's text. Anything else must be part of its structured content. */
  expect?: unknown;
}

const NONCE = "{{nonce}}";
const MOST_ROUNDS = 10;
/** Below this, a call is too quick to tell whether its progress was held back. */
const SLOW_CALL_MS = 200;
const AUTH_WORDS =
  /\b401\b|unauthori[sz]ed|unauthenticated|(invalid|expired)[ _-](access[ _])?token|token (is |has )?(invalid|expired)|authori[sz]ation (failed|required)|re-?authenticate/i;

/** Gives the failure, or undefined if the answer is right. */
export async function synthesize(
  inquiry: Inquiry,
  client: Client,
  tool: Tool,
  call: SyntheticCall,
  random: () => number,
): Promise<Response | undefined> {
  const isParallel = JSON.stringify(call.arguments ?? {}).includes(NONCE);
  const failed = isParallel
    ? await callInParallel(inquiry, client, tool, call, random)
    : judge(inquiry, await invoke(inquiry, client, tool, call), tool, call);
  return failed ?? stillAnswers(inquiry, client, "the call");
}

/** Two callers use the same id at the same moment, each with a value that only it should get back. */
async function callInParallel(
  inquiry: Inquiry,
  first: Client,
  tool: Tool,
  call: SyntheticCall,
  random: () => number,
): Promise<Response | undefined> {
  const isHttp = "url" in first.options.endpoint;
  const second = isHttp ? inquiry.newClient({ protocol: first.protocol as Client["options"]["protocol"] }) : first;
  if (!second.protocol) {
    const opened = await second.connect();
    if (opened.outcome !== "ok") return opened;
  }
  const id = isHttp ? first.takeId() : undefined;
  const stem = `n${random().toString(36).slice(2, 10)}`;
  const nonces = [`${stem}a`, `${stem}b`];
  const calls: SyntheticCall[] = nonces.map((nonce) => JSON.parse(JSON.stringify(call).replaceAll(NONCE, nonce)));
  const responses = await Promise.all([first, second].map((client, i) => invoke(inquiry, client, tool, calls[i]!, id)));
  const isCrossed = responses.some(({ result }, i) => {
    const text = result && !flawOfJson(result) ? JSON.stringify(result) : "";
    return text.includes(nonces[1 - i]!) && !text.includes(nonces[i]!);
  });
  if (!isCrossed) return responses.map((response, i) => judge(inquiry, response, tool, calls[i]!)).find(Boolean);
  const message = "one of two parallel calls got the other's answer";
  inquiry.note("answers_crossed", message, true);
  return failure("wrong_answer", `tools/call: ${message}`);
}

async function invoke(
  inquiry: Inquiry,
  client: Client,
  tool: Tool,
  call: SyntheticCall,
  id?: number,
): Promise<Response> {
  const startedAt = inquiry.clock.now();
  const params = { name: tool.name, arguments: call.arguments ?? {} };
  // Progress tokens must differ between calls that share a connection.
  const options = { meta: { progressToken: `probe-${client.takeId()}` }, inputSchema: tool.inputSchema };
  let response = await inquiry.ask(client, "tools/call", params, { id, ...options });
  for (let round = 1; round < MOST_ROUNDS && asksOnlyToResume(response.result); round++) {
    response = await inquiry.ask(
      client,
      "tools/call",
      { ...params, requestState: response.result!.requestState },
      options,
    );
  }
  noteProgress(inquiry, client, response, startedAt);
  if (!response.result || !isModern(client.protocol!) || response.result.resultType === "complete") return response;
  return response.result.resultType === "input_required"
    ? failure("protocol_error", "tools/call: the server wants input, which the probe never offered to give")
    : failure("invalid_result", "tools/call: the result has no valid resultType");
}

function asksOnlyToResume(result: JsonObject | undefined): boolean {
  return (
    result?.resultType === "input_required" &&
    typeof result.requestState === "string" &&
    Object.keys(result.inputRequests ?? {}).length === 0
  );
}

function noteProgress(inquiry: Inquiry, client: Client, { outcome }: Response, startedAt: number): void {
  const [first, second] = inquiry.progressTimes;
  if (first === undefined) return;
  const now = inquiry.clock.now();
  const took = now - startedAt;
  if (outcome === "timeout")
    inquiry.note("endless_progress", "the call reported progress, but did not end in time", true);
  else if (
    "url" in client.options.endpoint &&
    second !== undefined &&
    took >= SLOW_CALL_MS &&
    now - first < took / 20
  ) {
    inquiry.note("sse_buffered", "all the progress of a slow call came at once, with its result");
  }
}

function judge(inquiry: Inquiry, response: Response, tool: Tool, { expect }: SyntheticCall): Response | undefined {
  const { result } = response;
  const failed = response.outcome === "ok" ? faultIn(result!, tool, expect) : response;
  if (!failed || !result) return failed;
  const text: unknown = Array.isArray(result.content) ? result.content[0]?.text : undefined;
  if (typeof text !== "string") return failed;
  if (AUTH_WORDS.test(text.slice(0, 500))) {
    inquiry.note(
      "auth_error_in_result",
      "the result speaks of authorization, but came with no 401 to make clients refresh",
      true,
    );
  }
  return { ...failed, said: text };
}

function faultIn(result: JsonObject, { outputSchema }: Tool, expected: unknown): Response | undefined {
  const flaw = flawOfResult(result, outputSchema);
  if (flaw) return failure("invalid_result", `tools/call: ${flaw}`);
  const mismatch = mismatchOf(expected, result);
  return mismatch === undefined ? undefined : failure("wrong_answer", `tools/call: ${mismatch}`);
}
