import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Exchange } from "../../fakes/exchange.js";
import type { Decision, Fault, FaultContext } from "../../fakes/faults/fault.js";
import { LAYERS, type Layer } from "../model/recording.js";
import { mustExist } from "../setup/scenario/names.js";

/** A fault written in code. */
export interface CustomFault {
  name: string;
  /** Where it meets an exchange. Layers further in don't see what it stops. */
  layer: Layer;
  /** It meets health checks and every other path too, not only the MCP endpoint. */
  everyPath?: boolean;
  /** It alters the catalog, so clients get a change signal when it starts and lifts. */
  signalsChange?: boolean;
  /** Called each time the fault starts. What it returns decides on each exchange, or lets it pass. */
  arm(context: FaultContext): (exchange: Exchange) => Decision | undefined;
}

export function defineFault(fault: CustomFault): CustomFault {
  mustExist("layer", fault.layer, LAYERS, { file: `<${fault.name}>` });
  return fault;
}

/**
 * Holds a test's closure to the rules that shipped faults keep. It works on copies, since a fake sends the same objects
 * again and again, and a copy that it left alone doesn't count as touched.
 */
export function engineFault(custom: CustomFault): Fault {
  const { name, layer, everyPath, signalsChange } = defineFault(custom);
  return {
    name,
    layer,
    everyPath,
    signalsChange,
    about: "",
    options: z.strictObject({}),
    arm(_, context) {
      const intercept = custom.arm(context);
      return (exchange) => {
        const copy = { ...exchange, request: structuredClone(exchange.request) };
        const decision = intercept(copy);
        if (decision instanceof Promise) throw new TypeError("a fault cannot be async: return `delay` to take time");
        if (!decision) return undefined;
        const { result, reply, request } = decision;
        return {
          ...decision,
          request: isDeepStrictEqual(request, exchange.request) ? undefined : request,
          result: result && ((original) => unlessSame(result(structuredClone(original)), original)),
          reply:
            reply &&
            ((original) => {
              const { body: _, ...data } = original;
              return unlessSame(reply({ ...original, ...structuredClone(data) }), original);
            }),
        };
      };
    },
  };
}

function unlessSame<T>(rewritten: T, original: T): T {
  if (rewritten === undefined) throw new TypeError("`result` and `reply` must return what is to be sent");
  return isDeepStrictEqual(rewritten, original) ? original : rewritten;
}
