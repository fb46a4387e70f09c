import { defineShippedFault } from "./fault.js";
import { withParams } from "./with-params.js";

export const cursorEmpty = defineShippedFault({
  name: "cursor-empty",
  layer: "handler",
  about: "The first page is split in two, and the cursor between the halves is the empty string, which is legal.",
  signalsChange: true,
  arm:
    () =>
    ({ method, request }) => {
      if (method !== "tools/list") return undefined;
      const cursor = request.message?.params?.cursor;
      if (cursor === undefined) {
        return { result: (page) => ({ ...page, tools: halves(page.tools)[0], nextCursor: "" }) };
      }
      if (cursor !== "") return undefined;
      return {
        request: withParams(request, { cursor: undefined }),
        result: (page) => ({ ...page, tools: halves(page.tools)[1] }),
      };
    },
});

function halves(tools: unknown): unknown[] {
  return Array.isArray(tools) ? [tools.slice(0, tools.length >> 1), tools.slice(tools.length >> 1)] : [tools, tools];
}
