// The authorization server shares the MCP server's origin, so that `serve` needs one port.

import type { Request } from "../../src/mcp/protocol/wire.js";
import { MCP_PATH } from "../exchange.js";

export const ISSUER_PATH = "/auth";

export const AUTH_PATHS = {
  metadata: `/.well-known/oauth-authorization-server${ISSUER_PATH}`,
  register: `${ISSUER_PATH}/register`,
  authorize: `${ISSUER_PATH}/authorize`,
  token: `${ISSUER_PATH}/token`,
  keys: `${ISSUER_PATH}/jwks`,
} as const;

const AT_ROOT = "/.well-known/oauth-protected-resource";
export const RESOURCE_METADATA_PATHS = [AT_ROOT + MCP_PATH, AT_ROOT];

/** What the MCP server demands. */
export const MCP_SCOPE = "mcp";

/** The client that is registered from the start. It is no secret: the manual prints it. */
export const KNOWN_CLIENT = { clientId: "firedrill", clientSecret: "not-a-secret" };

const OF_AUTH_SERVER = new Set<string>(Object.values(AUTH_PATHS));

export function isAuthPath(path: string): boolean {
  return OF_AUTH_SERVER.has(path);
}

/** As the caller knows it. A request from a socket has only a path, and a Host. */
export function requestOrigin({ url, headers }: Request): string {
  return url.startsWith("/") ? `http://${headers.host}` : url.slice(0, url.indexOf("/", "https://".length));
}
