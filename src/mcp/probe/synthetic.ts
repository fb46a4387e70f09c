// The one call that the probe was told to make, and the judgement of its result.
import { findMismatch } from "../catalog/expected.js";
import { findJsonProblem, type Tool } from "../catalog/tool.js";
import type { Client } from "../protocol/client.js";
import { failedResponse, type Response } from "../protocol/response.js";
import { isModern } from "../protocol/versions.js";
import type { JsonObject } from "../protocol/wire.js";
import type { ProbeContext } from "./context.js";
import { findResultProblem } from "./result.js";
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
  context: ProbeContext,
  client: Client,
  tool: Tool,
  call: SyntheticCall,
  random: () => number,
): Promise<Response | undefined> {
  const isParallel = JSON.stringify(call.arguments ?? {}).includes(NONCE);
  const failed = isParallel
    ? await callInParallel(context, client, tool, call, random)
    : judge(context, await invoke(context, client, tool, call), tool, call);
  return failed ?? stillAnswers(context, client, "the call");
}

/** Two callers use the same id at the same moment, each with a value that only it should get back. */
async function callInParallel(
  context: ProbeContext,
  first: Client,
  tool: Tool,
  call: SyntheticCall,
  random: () => number,
): Promise<Response | undefined> {
  const isHttp = "url" in first.options.endpoint;
  const second = isHttp ? context.newClient({ protocol: first.protocol as Client["options"]["protocol"] }) : first;
  if (!second.protocol) {
    const opened = await second.connect();
    if (opened.outcome !== "ok") return opened;
  }
  const id = isHttp ? first.takeId() : undefined;
  const stem = `n${random().toString(36).slice(2, 10)}`;
  const nonces = [`${stem}a`, `${stem}b`];
  const calls: SyntheticCall[] = nonces.map((nonce) => JSON.parse(JSON.stringify(call).replaceAll(NONCE, nonce)));
  const responses = await Promise.all([first, second].map((client, i) => invoke(context, client, tool, calls[i]!, id)));
  const isCrossed = responses.some(({ result }, i) => {
    const text = result && !findJsonProblem(result) ? JSON.stringify(result) : "";
    return text.includes(nonces[1 - i]!) && !text.includes(nonces[i]!);
  });
  if (!isCrossed) return responses.map((response, i) => judge(context, response, tool, calls[i]!)).find(Boolean);
  const message = "one of two parallel calls got the other's answer";
  context.note("answers_crossed", message, true);
  return failedResponse("wrong_answer", `tools/call: ${message}`);
}

async function invoke(
  context: ProbeContext,
  client: Client,
  tool: Tool,
  call: SyntheticCall,
  id?: number,
): Promise<Response> {
  const startedAt = context.clock.now();
  const params = { name: tool.name, arguments: call.arguments ?? {} };
  // Progress tokens must differ between calls that share a connection.
  const options = { meta: { progressToken: `probe-${client.takeId()}` }, inputSchema: tool.inputSchema };
  let response = await context.ask(client, "tools/call", params, { id, ...options });
  for (let round = 1; round < MOST_ROUNDS && asksOnlyToResume(response.result); round++) {
    response = await context.ask(
      client,
      "tools/call",
      { ...params, requestState: response.result!.requestState },
      options,
    );
  }
  noteProgress(context, client, response, startedAt);
  if (response.outcome !== "ok") return response;
  if (isModern(client.protocol!) && response.result!.resultType === "input_required") {
    return failedResponse(
      "protocol_error",
      "tools/call: the server wants input, which the probe never offered to give",
    );
  }
  // Clients read this as an empty answer, which shows nothing of the tool's health.
  if (!response.result!.content) return failedResponse("invalid_result", "tools/call: content is missing");
  context.refusalOf(client, "call", response.result, "tools/call");
  return response;
}

function asksOnlyToResume(result: JsonObject | undefined): boolean {
  return (
    result?.resultType === "input_required" &&
    typeof result.requestState === "string" &&
    Object.keys(result.inputRequests ?? {}).length === 0
  );
}

function noteProgress(context: ProbeContext, client: Client, { outcome }: Response, startedAt: number): void {
  const [first, second] = context.progressTimes;
  if (first === undefined) return;
  const now = context.clock.now();
  const took = now - startedAt;
  if (outcome === "timeout")
    context.note("endless_progress", "the call reported progress, but did not end in time", true);
  else if (
    "url" in client.options.endpoint &&
    second !== undefined &&
    took >= SLOW_CALL_MS &&
    now - first < took / 20
  ) {
    context.note(
      "sse_buffered",
      "a slow call's progress arrived only with its result, so something buffers the stream",
    );
  }
}

function judge(context: ProbeContext, response: Response, tool: Tool, { expect }: SyntheticCall): Response | undefined {
  const { result } = response;
  const failed = response.outcome === "ok" ? faultIn(result!, tool, expect) : response;
  if (!failed || !result) return failed;
  const text: unknown = Array.isArray(result.content) ? result.content[0]?.text : undefined;
  if (typeof text !== "string") return failed;
  if (AUTH_WORDS.test(text.slice(0, 500))) {
    context.note(
      "auth_error_in_result",
      "the result reports an authorization error without a 401, so clients won't refresh their token",
      true,
    );
  }
  return { ...failed, said: text };
}

function faultIn(result: JsonObject, { outputSchema }: Tool, expected: unknown): Response | undefined {
  const flaw = findResultProblem(result, outputSchema);
  if (flaw) return failedResponse("invalid_result", `tools/call: ${flaw}`);
  const mismatch = findMismatch(expected, result);
  return mismatch === undefined ? undefined : failedResponse("wrong_answer", `tools/call: ${mismatch}`);
}
