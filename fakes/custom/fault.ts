// A fault of the user's own, whether a test holds it or a scenario names its module.
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { InputError, type Place } from "../../src/base/problem.js";
import { validate } from "../../src/base/validate.js";
import { NOTHING_TO_CANCEL } from "../../src/mcp/protocol/framing.js";
import { type Answer, type Clock, isObject, type JsonObject, type Reply } from "../../src/mcp/protocol/wire.js";
import { LAYERS, type Layer } from "../../src/model/recording.js";
import type { Exchange } from "../exchange.js";
import type { Decision, Fault, FaultContext, Interceptor } from "../faults/fault.js";
import { type CustomDecision, checkedAnswer, checkedDecision, checkedResult } from "./decision.js";
import { FaultError } from "./fault-error.js";

export interface CustomContext extends Omit<FaultContext, "fail"> {
  /** What the scenario gives under `with`. */
  options: JsonObject;
}

/** A fault written in code. */
export interface CustomFault {
  name: string;
  /** Where it meets an exchange. Layers further in don't see what it stops. */
  layer: Layer;
  /** It meets health checks and every other path too, not only the MCP endpoint. */
  everyPath?: boolean | undefined;
  /** It alters the catalog, so clients get a change signal when it starts and lifts. */
  signalsChange?: boolean | undefined;
  /** It shows no caller another's data, and tells no model what to do. Without this, a drill keeps it from real clients. */
  leaksNothing?: boolean | undefined;
  /** Called each time the fault starts. The function that it returns gets a copy of each exchange, which it may alter. */
  arm(context: CustomContext): (exchange: Exchange) => CustomDecision | undefined;
}

const flag = z.boolean().optional();
const customFault = z.object({
  name: z.string().min(1),
  layer: z.enum(LAYERS),
  everyPath: flag,
  signalsChange: flag,
  leaksNothing: flag,
  arm: z.custom((arm) => typeof arm === "function", "expected a function"),
});

/** Checks a fault's form, and returns it unchanged. A plain object works too. */
export function defineFault(fault: CustomFault): CustomFault {
  return checkedFault(fault, { file: `<${fault?.name ?? "fault"}>` });
}

/** `subject` names it in a message. */
export function checkedFault(value: unknown, place: Place, subject = "this"): CustomFault {
  const refuse = (
    why: string,
    next = "A fault is an object with a `name`, a `layer` and an `arm` function.",
  ): never => {
    throw new InputError({ ...place, message: `${subject} is not a fault: ${why}`, next });
  };
  if (!isObject(value)) refuse("expected an object");
  try {
    validate({ value, placeOf: () => place }, customFault);
  } catch (error) {
    const { message, next } = (error as InputError).problems[0]!;
    refuse(message, message.startsWith("layer cannot") ? next : undefined);
  }
  return value as CustomFault;
}

const options = z.strictObject({
  with: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("For a fault of your own: what its `arm` gets as `options`."),
});
export const CUSTOM_OPTIONS = options.shape;

/** Holds a user's code to the rules that shipped faults keep. `place` is the scenario's line that names it. */
export function engineFault(custom: CustomFault, place: Place): Fault {
  const { name, layer, everyPath, signalsChange, leaksNothing } = custom;
  return {
    ...{ name, layer, everyPath, signalsChange, options, about: "It is code of your own." },
    exposes: leaksNothing ? undefined : "is code of your own that doesn't say `leaksNothing: true`",
    arm(given: z.output<typeof options>, { clock, random, emit, fail }) {
      const guard: Guard = (action, fallback) => {
        try {
          return action();
        } catch (cause) {
          const error = new FaultError(name, place, cause);
          if (!fail) throw error;
          fail(error);
          return fallback;
        }
      };
      const after: Clock["after"] = (ms, action) => clock.after(ms, () => guard(action, undefined));
      const context = { clock: { now: clock.now, after }, random, emit };
      return guard(
        () => guarded(custom.arm({ ...context, options: structuredClone(given.with ?? {}) }), guard),
        () => undefined,
      );
    },
  };
}

/** Reports what `action` throws, and gives the fallback in its place. */
type Guard = <T>(action: () => T, fallback: T) => T;

/** It works on copies, since a fake sends the same objects again and again. A copy that it left alone isn't a touch. */
function guarded(intercept: ReturnType<CustomFault["arm"]>, guard: Guard): Interceptor {
  if (typeof intercept !== "function") throw new TypeError("`arm` must return a function, and cannot be async");
  const sent = (given: unknown): Answer => {
    const answer = checkedAnswer(given);
    if ("cut" in answer || !answer.body) return answer;
    const { body } = answer;
    return { ...answer, body: (sink) => guard(() => body(sink) ?? NOTHING_TO_CANCEL, NOTHING_TO_CANCEL) };
  };
  const decide = (exchange: Exchange): Decision | undefined => {
    const { caller, inside } = exchange;
    const copy = {
      ...exchange,
      request: structuredClone(exchange.request),
      caller: { ...caller },
      inside: { ...inside },
    };
    const decision = intercept(copy);
    if (!decision) return undefined;
    const { delay, answer, request, result, reply } = checkedDecision(decision);
    const rewriteResult = (original: JsonObject): JsonObject => {
      const rewritten = result!(structuredClone(original));
      return isDeepStrictEqual(rewritten, original) ? original : checkedResult(rewritten);
    };
    const rewriteReply = (original: Reply): Answer => {
      const { body: _, ...data } = original;
      const rewritten = reply!({ ...original, ...structuredClone(data) });
      return isDeepStrictEqual(rewritten, original) ? original : sent(rewritten);
    };
    return {
      delay,
      answer: answer && sent(answer),
      request: isDeepStrictEqual(request, exchange.request) ? undefined : structuredClone(request),
      result: result && ((original) => guard(() => rewriteResult(original), original)),
      reply: reply && ((original) => guard(() => rewriteReply(original), original)),
    };
  };
  return (exchange) => guard(() => decide(exchange), undefined);
}
