import type { Request } from "../../src/mcp/protocol/wire.js";
import { AUTH_PATHS } from "../oauth/places.js";
import type { Decision, Interceptor } from "./fault.js";

/** Where a fault of the authorization server stands. It is a dependency of the server and of its callers alike. */
export const AT_AUTHORIZATION_SERVER = { layer: "dependency", needs: "oauth", everyPath: true } as const;

export function onTokenRequests(
  decide: (request: Request, form: URLSearchParams) => Decision | undefined,
): Interceptor {
  return ({ path, request }) =>
    path === AUTH_PATHS.token ? decide(request, new URLSearchParams(request.body)) : undefined;
}
