import type { JsonObject, Request } from "../../src/mcp/protocol/wire.js";

/** The request with these parameters in place of its own. One that is undefined doesn't go on the wire. */
export function withParams(request: Request, params: JsonObject): Request {
  return { ...request, message: { ...request.message, params: { ...request.message?.params, ...params } } };
}
