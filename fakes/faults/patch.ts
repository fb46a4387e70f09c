import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Headers, Message, Reply } from "../../src/mcp/protocol/wire.js";
import { BODILESS, headerValue, status } from "../http-parts.js";
import { ABSENT, editAt, stepsOf } from "./edit-at.js";
import { defineShippedFault } from "./fault.js";
import { exposureOf, ownHeaderName, WHERE } from "./own-reply.js";

const path = z
  .string()
  .regex(
    /^\/(result|error|id|jsonrpc)(\/|$)/,
    "a path starts at /result, /error, /id or /jsonrpc, as in /result/content/0/text",
  );
const headerChanges = z.record(ownHeaderName, headerValue.nullable()).optional();

/** The step of a path that picks one tool of the catalog by its name or role. */
export const TOOL_IN_PATH = /(?<=^\/result\/tools\/)(?!(?:\*|-|\d+)(?:\/|$))[^/]+/;

export const patch = defineShippedFault({
  name: "patch",
  layer: "handler",
  about: "Replies are altered as you describe. A reply is left alone if one of your paths doesn't fit it.",
  options: {
    ...WHERE,
    set: z.record(path, z.unknown()).optional().describe("Values to put in the JSON-RPC message, by path."),
    remove: z.array(path).optional().describe("Paths to remove from the JSON-RPC message."),
    status: status.optional().describe("The new HTTP status."),
    headers: headerChanges.describe("Headers to set. `null` removes one."),
    request_headers: headerChanges.describe("Headers to set in the request. `null` removes one."),
    if_status: status.optional().describe("Only replies of this status are altered."),
  },
  misfit({ set = {}, remove = [], status, headers = {}, request_headers: inRequest = {} }) {
    const altersReply = status !== undefined || Object.keys({ ...set, ...remove, ...headers }).length > 0;
    if (Object.keys(inRequest).length === 0)
      return altersReply ? undefined : "needs one of: set, remove, status, headers, request_headers";
    // The altered request would count as a touch, and hide a path that leads nowhere.
    return altersReply ? "alters the request or the reply, so give request_headers an entry of its own" : undefined;
  },
  traits({ layer, every_path: everyPath, status, if_status: only, ...changes }) {
    const { set = {}, remove = [], headers = {}, request_headers: inRequest = {} } = changes;
    const writesTo = (paths: string[], part: RegExp): boolean => paths.some((one) => part.test(one));
    const claimsMore = Object.values(inRequest).some((value) => value !== null);
    return {
      layer,
      everyPath,
      needsHttp: (status ?? only) !== undefined || Object.keys({ ...headers, ...inRequest }).length > 0,
      signalsChange: writesTo([...Object.keys(set), ...remove], /^\/result\/tools(\/|$)/),
      exposes: claimsMore
        ? "changes what a caller says of itself"
        : exposureOf(headers, writesTo(Object.keys(set), /^\/result($|\/(tools|instructions)(\/|$))/)),
    };
  },
  arm({ set = {}, remove = [], status, headers: changes, request_headers: inRequest, if_status: only }) {
    if (inRequest && Object.keys(inRequest).length > 0) {
      return ({ request }) => {
        const headers = withHeaders(request.headers, inRequest);
        return headers === request.headers ? undefined : { request: { ...request, headers } };
      };
    }
    const edits = [
      ...Object.entries(set).map(([at, to]) => ({ steps: stepsOf(at), to })),
      ...remove.map((at) => ({ steps: stepsOf(at), to: undefined })),
    ];
    const reply = (original: Reply): Reply => {
      if (only !== undefined && original.status !== only) return original;
      const message = edits.reduce<unknown>((value, { steps, to }) => editAt(value, steps, to), original.message);
      if (message === ABSENT) return original;
      const head = { status: status ?? original.status, headers: withHeaders(original.headers, changes) };
      if (message === original.message && head.status === original.status && head.headers === original.headers)
        return original;
      return BODILESS.includes(head.status) ? head : { ...original, ...head, message: message as Message | undefined };
    };
    return () => ({ reply });
  },
});

/** The very same headers if nothing changes. */
function withHeaders(headers: Headers, changes: Record<string, string | null> | undefined): Headers {
  if (!changes) return headers;
  const changed = Object.fromEntries(Object.entries({ ...headers, ...changes }).filter(([, value]) => value !== null));
  return isDeepStrictEqual(changed, { ...headers }) ? headers : (changed as Headers);
}
