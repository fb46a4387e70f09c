// Nothing checks the types of a module. What it returns by mistake must not pass for the failure that it meant to cause.
import { z } from "zod";
import { type Answer, isObject, type JsonObject } from "../../src/mcp/protocol/wire.js";
import type { Decision } from "../faults/fault.js";
import { BODILESS, headerName, headerValue, status } from "../http-parts.js";

export type CustomDecision = Omit<Decision, "spoil" | "ifWrite">;

const aFunction = (advice = ""): z.ZodType =>
  z.custom((value) => typeof value === "function", `expected a function${advice}`).optional();
const anObject = z.custom(isObject, "expected an object");
const headers = z.record(headerName, z.union([headerValue, z.array(headerValue)]).optional());

const decision = z.strictObject({
  delay: z.custom((ms) => typeof ms === "number" && ms >= 0, "expected milliseconds").optional(),
  answer: anObject.optional(),
  request: z.looseObject({ verb: z.string(), url: z.string(), headers }).optional(),
  result: aFunction(),
  reply: aFunction(),
});

const cut = z.strictObject({ cut: z.string() });
const reply = z
  .strictObject({
    status,
    headers: headers.default({}),
    message: z.unknown().optional(),
    body: aFunction(": for text, use textReply(status, text)"),
  })
  .refine((one) => !BODILESS.includes(one.status) || !one.message, "a reply of this status has no message");

function checked<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  if (value instanceof Promise) {
    value.catch(() => {});
    throw new TypeError("a fault cannot be async: return `delay` to take time");
  }
  if (value === undefined) throw new TypeError("`result` and `reply` must return what is to be sent");
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const { path, message } = parsed.error.issues[0]!;
  throw new TypeError([`it returned a bad ${what}`, ...(path.length > 0 ? [path.join(".")] : []), message].join(": "));
}

/** As it will go on the wire, where the fault can no longer alter it. */
function asJson<T>(value: T): T {
  return JSON.parse(JSON.stringify(value));
}

export function checkedDecision(value: unknown): CustomDecision {
  return checked(decision, value, "decision (its keys are delay, answer, request, result and reply)") as CustomDecision;
}

export function checkedResult(value: unknown): JsonObject {
  return asJson(checked(anObject, value, "result")) as JsonObject;
}

export function checkedAnswer(value: unknown): Answer {
  if (isObject(value) && "cut" in value) return checked(cut, value, "answer");
  const { body, ...data } = checked(reply, value, "answer");
  return { ...asJson(data), ...(body !== undefined && { body }) } as Answer;
}
