import { reusingLast } from "../src/base/memo.js";
import type { Exchange } from "./exchange.js";
import { MCP_PATH } from "./exchange.js";
import { ISSUER_PATH, MCP_SCOPE, RESOURCE_METADATA_PATHS, requestOrigin } from "./oauth/places.js";
import type { Guard } from "./replica.js";
import { bearerChallenge, jsonReply } from "./replies.js";

/** Says what is wrong with a token, in the terms of RFC 6750. */
export type Verifier = (
  token: string,
  exchange: Exchange,
) => { error: "invalid_token" | "insufficient_scope"; error_description?: string } | undefined;

export function acceptOnly(expected: string): Verifier {
  return (token) => (token === expected ? undefined : { error: "invalid_token" });
}

/** Makes the MCP endpoint a protected resource (RFC 9728). */
export function requireToken(verify: Verifier): Guard {
  // Nearly every request carries the same token as the one before.
  const tokenIn = reusingLast((header: string) => /^bearer +(.+)$/i.exec(header)?.[1], Object.is);
  return (exchange) => {
    const { path, request } = exchange;
    if (path !== MCP_PATH) {
      if (!RESOURCE_METADATA_PATHS.includes(path)) return undefined;
      const origin = requestOrigin(request);
      const issuers = [origin + ISSUER_PATH];
      return jsonReply(200, {
        resource: origin + MCP_PATH,
        authorization_servers: issuers,
        scopes_supported: [MCP_SCOPE],
      });
    }
    const token = tokenIn(request.headers.authorization ?? "");
    const flaw = token === undefined ? undefined : verify(token, exchange);
    if (token !== undefined && !flaw) return undefined;
    const resource_metadata = requestOrigin(request) + RESOURCE_METADATA_PATHS[0];
    return bearerChallenge(flaw?.error === "insufficient_scope" ? 403 : 401, {
      ...flaw,
      scope: MCP_SCOPE,
      resource_metadata,
    });
  };
}
