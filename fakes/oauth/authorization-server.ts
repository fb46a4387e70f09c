import { unescape as decodePercent } from "node:querystring";
import { SECOND } from "../../src/base/duration.js";
import type { Clock, JsonObject, Reply, Request } from "../../src/mcp/protocol/wire.js";
import type { Exchange } from "../exchange.js";
import type { Random } from "../random.js";
import { emptyReply, jsonReply } from "../replies.js";
import { GRANT_TYPES, Grants, SCOPES } from "./grants.js";
import { newSigningKey, type SigningKey, signToken } from "./jwt.js";
import { AUTH_PATHS, ISSUER_PATH, KNOWN_CLIENT, requestOrigin } from "./places.js";

/** An OAuth 2.1 authorization server, with registration for public clients. */
export class AuthorizationServer {
  /** The newest first. Only that one signs. */
  readonly #keys: SigningKey[] = [];
  readonly #grants: Grants;

  constructor(
    private readonly lifetime: number,
    private readonly clock: Clock,
    private readonly random: Random,
  ) {
    this.#grants = new Grants(clock, random);
    this.rotateKeys();
  }

  /** The older keys stay published, so that their tokens stay good. */
  rotateKeys(): void {
    this.#keys.unshift(newSigningKey(`key-${this.#keys.length + 1}`, this.random));
  }

  replyTo({ path, request }: Exchange): Reply {
    const verb = path === AUTH_PATHS.token || path === AUTH_PATHS.register ? "POST" : "GET";
    if (request.verb !== verb) return emptyReply(405, { allow: verb });
    if (path === AUTH_PATHS.token) return this.#token(request);
    if (path === AUTH_PATHS.register) return this.#register((request.message ?? {}) as JsonObject);
    if (path === AUTH_PATHS.authorize) return this.#authorize(request);
    if (path === AUTH_PATHS.keys) return jsonReply(200, { keys: this.#keys.map(({ published }) => published) });
    return jsonReply(200, metadataAt(requestOrigin(request)));
  }

  #register({ redirect_uris }: JsonObject): Reply {
    const isUrl = (uri: unknown): boolean => typeof uri === "string" && URL.canParse(uri);
    if (!Array.isArray(redirect_uris) || redirect_uris.length === 0 || !redirect_uris.every(isUrl))
      return jsonReply(400, { error: "invalid_redirect_uri" });
    const client_id = this.#grants.register(redirect_uris);
    return jsonReply(201, { client_id, redirect_uris, token_endpoint_auth_method: "none" });
  }

  #authorize(request: Request): Reply {
    const query = new URLSearchParams(request.url.replace(/^[^?]*/, ""));
    const [client, redirect] = [query.get("client_id") ?? "", query.get("redirect_uri") ?? ""];
    if (!this.#grants.redirectsOf(client)?.includes(redirect)) return jsonReply(400, { error: "invalid_request" });
    const back = new URL(redirect);
    const answer = {
      ...this.#grants.authorize(client, redirect, query),
      ...(query.has("state") && { state: query.get("state")! }),
      iss: requestOrigin(request) + ISSUER_PATH,
    };
    for (const [name, value] of Object.entries(answer)) back.searchParams.set(name, value);
    return emptyReply(302, { location: back.href });
  }

  #token(request: Request): Reply {
    const form = new URLSearchParams(request.body);
    const client = this.#clientOf(request, form);
    if (!client) return jsonReply(401, { error: "invalid_client" }, { "www-authenticate": 'Basic realm="auth"' });
    const grant = this.#grants.redeem(client, form);
    if ("error" in grant) return jsonReply(400, grant);
    const { subject: sub, resource: aud, scope } = grant;
    const iss = requestOrigin(request) + ISSUER_PATH;
    const [iat, expires_in] = [Math.floor(this.clock.now() / SECOND), Math.ceil(this.lifetime / SECOND)];
    const claims = { iss, aud, sub, client_id: client, scope, jti: this.#grants.newId(), iat, exp: iat + expires_in };
    const tokens = {
      access_token: signToken(claims, this.#keys[0]!),
      refresh_token: this.#grants.refreshTokenFor(grant),
    };
    return jsonReply(200, { ...tokens, token_type: "Bearer", expires_in, scope }, { "cache-control": "no-store" });
  }

  /** A registered client is public, so it only says who it is. */
  #clientOf({ headers }: Request, form: URLSearchParams): string | undefined {
    const [, basic] = /^basic +(.+)$/i.exec(headers.authorization ?? "") ?? [];
    const [id, secret] = basic
      ? Buffer.from(basic, "base64")
          .toString()
          .split(":")
          .map((part) => decodePercent(part))
      : [form.get("client_id") ?? "", form.get("client_secret")];
    const isKnown = id === KNOWN_CLIENT.clientId && secret === KNOWN_CLIENT.clientSecret;
    return isKnown || this.#grants.redirectsOf(id!) ? id : undefined;
  }
}

function metadataAt(origin: string): JsonObject {
  return {
    issuer: origin + ISSUER_PATH,
    authorization_endpoint: origin + AUTH_PATHS.authorize,
    token_endpoint: origin + AUTH_PATHS.token,
    registration_endpoint: origin + AUTH_PATHS.register,
    jwks_uri: origin + AUTH_PATHS.keys,
    scopes_supported: SCOPES,
    response_types_supported: ["code"],
    grant_types_supported: GRANT_TYPES,
    code_challenge_methods_supported: ["S256"],
    token_endpoint_auth_methods_supported: ["client_secret_basic", "client_secret_post", "none"],
    authorization_response_iss_parameter_supported: true,
  };
}
