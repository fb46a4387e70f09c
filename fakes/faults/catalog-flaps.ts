import { duration } from "../../src/base/validate.js";
import { LIST_CHANGED } from "../mcp/signals.js";
import { everyOther } from "./every-other.js";
import { defineShippedFault, toolOption } from "./fault.js";
import { hideTool } from "./rewrite-tools.js";

export const catalogFlaps = defineShippedFault({
  name: "catalog-flaps",
  layer: "edge",
  about: "The gateway sends one change signal after another, and every other listing lacks a tool.",
  options: {
    tool: toolOption("$required"),
    every: duration
      .refine((ms) => ms >= 100, "must be at least 100ms")
      .prefault("20s")
      .describe("The time between signals."),
  },
  signalsChange: true,
  arm({ tool, every }, { clock, emit }) {
    const signal = (): void => {
      emit(LIST_CHANGED);
      clock.after(every, signal);
    };
    clock.after(every, signal);
    const isPartial = everyOther();
    const hide = hideTool(tool);
    return (exchange) => (exchange.method === "tools/list" && isPartial(exchange) ? hide(exchange) : undefined);
  },
});
