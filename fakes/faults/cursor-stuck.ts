import { z } from "zod";
import { defineShippedFault } from "./fault.js";
import { withParams } from "./with-params.js";

export const cursorStuck = defineShippedFault({
  name: "cursor-stuck",
  layer: "handler",
  about: "Whatever cursor arrives, the answer is the first page and the same `nextCursor`.",
  options: { cursor: z.string().default("page-2").describe("The `nextCursor` to send. It may be empty.") },
  arm:
    ({ cursor }) =>
    ({ method, request }) =>
      method === "tools/list"
        ? { request: withParams(request, { cursor: undefined }), result: (page) => ({ ...page, nextCursor: cursor }) }
        : undefined,
});
