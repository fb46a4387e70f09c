import { jsonOrNothing } from "../../src/base/json.js";
import { ERROR } from "../../src/mcp/protocol/errors.js";
import { NOTHING_TO_CANCEL, readMessages } from "../../src/mcp/protocol/framing.js";
import { type Answer, type Cancel, isObject, type Message } from "../../src/mcp/protocol/wire.js";
import { answerNow, createExchange, type Exchange, type Hop } from "../exchange.js";
import { emptyReply, errorReply, JSON_HEADERS } from "../replies.js";
import { allowsBatches } from "./revision.js";

export function batchIn({ request }: Exchange): unknown[] | undefined {
  const value = jsonOrNothing(request.body ?? "");
  return Array.isArray(value) ? value : undefined;
}

/** Hands each request of a batch to the handler, and answers with all the responses once the last has come. */
export function answerBatch(batch: Exchange, handler: Hop, respond: (answer: Answer) => void): Cancel {
  const { request, caller, protocol, replica } = batch;
  const items = batchIn(batch)!;
  if (!allowsBatches(protocol)) return answerNow(respond, invalid(batch, "This protocol version has no batches"));
  if (items.length === 0) return answerNow(respond, invalid(batch, "The batch is empty"));
  const requests = items.map((item): Message => (isObject(item) ? item : {})).filter(isOwedResponse);
  if (requests.length === 0) return answerNow(respond, emptyReply(202));

  const responses: Message[] = [];
  let awaited = requests.length;
  const finish = (): void => {
    if (--awaited === 0) respond({ status: 200, headers: JSON_HEADERS, message: responses as Message });
  };
  const collect = (answer: Answer): void => {
    if (awaited <= 0) return;
    if ("status" in answer) {
      readMessages(answer, { message: (message) => responses.push(message), end: finish, fail: finish });
      return;
    }
    awaited = 0;
    respond(answer);
  };
  const cancels = requests.map((message) => {
    if (awaited <= 0) return NOTHING_TO_CANCEL;
    const exchange = { ...createExchange({ ...request, message, body: undefined }, caller), protocol, replica };
    const isLegal = message.jsonrpc === "2.0" && exchange.method !== "" && exchange.method !== "initialize";
    return isLegal ? handler(exchange, collect) : answerNow(collect, invalid(exchange, "Invalid request"));
  });
  return () => {
    awaited = 0;
    for (const cancel of cancels) cancel();
  };
}

/** Notifications and responses get none. What is no message at all gets an error. */
function isOwedResponse({ jsonrpc, id, method, result, error }: Message): boolean {
  return jsonrpc !== "2.0" || (method === undefined ? !result && !error : id !== undefined);
}

function invalid(exchange: Exchange, message: string): Answer {
  const reply = errorReply(exchange, 400, { code: ERROR.invalidRequest, message });
  return { ...reply, message: { ...reply.message, id: reply.message!.id ?? null } };
}
