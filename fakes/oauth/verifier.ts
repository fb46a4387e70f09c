import { SECOND } from "../../src/base/duration.js";
import type { Clock, JsonObject } from "../../src/mcp/protocol/wire.js";
import type { Verifier } from "../bearer.js";
import { BoundedMap } from "../bounded-map.js";
import { createExchange, type Exchange, type Hop, MCP_PATH } from "../exchange.js";
import { type Claims, type PublishedKey, verifiedClaims } from "./jwt.js";
import { AUTH_PATHS, ISSUER_PATH, MCP_SCOPE, requestOrigin } from "./places.js";

/** Checks tokens as a resource server does. It fetches the keys when a token names one that it doesn't have. */
export function verifyJwts(authorizationServer: Hop, clock: Clock): Verifier {
  const verified = new BoundedMap<string, Claims>();
  let keys: PublishedKey[] = [];

  function claimsOf(token: string, { caller, request }: Exchange): Claims | undefined {
    const claims = verifiedClaims(token, (kid) => {
      const known = (): PublishedKey | undefined => keys.find((key) => key.kid === kid);
      if (known()) return known();
      const asking = { verb: "GET", url: requestOrigin(request) + AUTH_PATHS.keys, headers: {} };
      authorizationServer(createExchange(asking, caller, AUTH_PATHS.keys), (answer) => {
        if ("status" in answer && answer.status === 200) keys = (answer.message as JsonObject).keys as PublishedKey[];
      });
      return known();
    });
    if (claims) verified.set(token, claims);
    return claims;
  }

  return (token, exchange) => {
    const claims = verified.get(token) ?? claimsOf(token, exchange);
    const origin = requestOrigin(exchange.request);
    const flaw =
      (!claims && "No known key has signed the access token") ||
      (claims!.iss !== origin + ISSUER_PATH && "The access token is from another issuer") ||
      (claims!.aud !== origin + MCP_PATH && "The access token is for another audience") ||
      (claims!.exp * SECOND <= clock.now() && "The access token expired");
    if (flaw) return { error: "invalid_token", error_description: flaw };
    return claims!.scope.split(" ").includes(MCP_SCOPE) ? undefined : { error: "insufficient_scope" };
  };
}
