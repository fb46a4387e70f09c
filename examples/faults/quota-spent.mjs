import { defineFault, toolError } from "mcp-firedrill";

export default defineFault({
  name: "quota-spent",
  layer: "handler",
  leaksNothing: true,
  arm({ options }) {
    let calls = 0;
    return ({ method }) => {
      if (method !== "tools/call" || ++calls <= options.calls) return undefined;
      return { result: ({ structuredContent: _, ...result }) => ({ ...result, ...toolError("quota spent") }) };
    };
  },
});
