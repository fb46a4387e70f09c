import { z } from "zod";
import { memo } from "../../src/base/memo.js";
import { isModern, PROTOCOLS, type Protocol } from "../../src/mcp/protocol/versions.js";
import type { Answer, Clock, JsonObject, Message, Reply, Request } from "../../src/mcp/protocol/wire.js";
import type { Layer } from "../../src/model/recording.js";
import type { Exchange } from "../exchange.js";
import type { Random } from "../random.js";
import type { Spoil } from "./spoil.js";

/** What to do with an exchange. The parts apply in this order; returning nothing lets it pass. */
export interface Decision {
  /** Milliseconds to hold it first. Infinity holds it until its sender gives up. */
  delay?: number | undefined;
  /** Answer, or cut, instead of passing it on. */
  answer?: Answer | undefined;
  /** Pass this on instead. */
  request?: Request | undefined;
  /** Before a real server: what to send in place of giving `answer`, so that the server refuses by itself. */
  spoil?: Spoil;
  /** Before a real server, where a write is never altered: what a write gets in place of `request`. */
  ifWrite?: Answer;
  /** Rewrite the JSON-RPC result on its way back. Return the same object to leave it alone. */
  result?: ((result: JsonObject) => JsonObject) | undefined;
  /** Rewrite the whole reply on its way back, likewise. */
  reply?: ((reply: Reply) => Answer) | undefined;
}

export interface FaultContext {
  /** Its timers end when the fault lifts. */
  clock: Clock;
  random: Random;
  /** Sends a notification to every client that listens. */
  emit(message: Message): void;
  /** Takes what a user's code throws, which then costs no exchange. Without it, that is thrown on. */
  fail?(error: Error): void;
}

export type Interceptor = (exchange: Exchange) => Decision | undefined;

export interface Fault<Options = never> {
  /** The one id of its YAML, its file and its documentation. */
  name: string;
  layer: Layer;
  about: string;
  options: z.ZodObject;
  /** It acts on something that only such a scenario has. */
  needs?: "oauth" | "stdio";
  /** It is about a status or headers, whatever its layer, so it means nothing on stdio. */
  needsHttp?: boolean;
  /** It meets health checks and every other path too, not only the MCP endpoint. */
  everyPath?: boolean | undefined;
  /** While it meets every exchange, the gateway's scrapes fail too. */
  stopsGateway?: boolean;
  /** It alters the catalog, so clients get a change signal when it starts and lifts. */
  signalsChange?: boolean | undefined;
  /** How it could leak data before a real server, in words that follow its name. A drill keeps it from real clients. */
  exposes?: string | undefined;
  /** What a drill's proxy spoils, so that the real server does the failing. */
  spoils?: string | undefined;
  /** What is wrong with its options taken together, in words that follow its name. */
  misfit?(options: Options): string | undefined;
  /** For a general fault: what its options decide of the above. */
  traits?(options: Options): Pick<Fault, "layer" | "needsHttp" | "everyPath" | "signalsChange" | "exposes">;
  /** Called when the fault starts. Any state lives in the closure. */
  arm(options: Options, context: FaultContext): Interceptor;
}

export const MOVES_RESULTS = "gives one caller's results to another";

/** Its name and the shape of its options stay in the type, for scenarios written in code. */
export function defineShippedFault<Name extends string, Shape extends z.ZodRawShape = Record<never, never>>(
  fault: Omit<Fault<z.output<z.ZodObject<Shape>>>, "options"> & { name: Name; options?: Shape },
): Fault & { name: Name; shape: Shape } {
  const shape = (fault.options ?? {}) as Shape;
  return { ...fault, shape, options: z.strictObject(shape) };
}

/** The option by which a fault names the tool that it is about: a name or a role. */
export function toolOption(role: string): z.ZodDefault<z.ZodString> {
  return z.string().default(role).describe("A tool's name or role.");
}

/** The option by which a fault names a version of the handshake era. */
export function olderVersionOption(description: string): z.ZodDefault<z.ZodType<Protocol, Protocol>> {
  return z
    .enum(PROTOCOLS.filter((protocol) => !isModern(protocol)))
    .default("2025-06-18")
    .describe(description);
}

/** The same decision for every tool call, and none for anything else. */
export function onCalls(decision: Decision): Interceptor {
  // A fake gives the same result again and again, and what checks or measures a result does so once for each object.
  const same = decision.result ? { ...decision, result: memo(decision.result, new WeakMap()) } : decision;
  return ({ method }) => (method === "tools/call" ? same : undefined);
}
