import { createHash } from "node:crypto";
import { MINUTE } from "../../src/base/duration.js";
import type { Clock } from "../../src/mcp/protocol/wire.js";
import { BoundedMap } from "../bounded-map.js";
import { type Random, randomBytes } from "../random.js";
import { KNOWN_CLIENT, MCP_SCOPE } from "./places.js";

export const SCOPES = [MCP_SCOPE, "profile"];
export const GRANT_TYPES = ["authorization_code", "refresh_token", "client_credentials"];

const CODE_LIFE = MINUTE;
const USER = "user";

/** What somebody has allowed a client. */
export interface Grant {
  client: string;
  subject: string;
  resource: string;
  scope: string;
}

/** An error code of RFC 6749 or RFC 8707. */
export interface Denial {
  error: string;
}

interface Code extends Grant {
  challenge: string;
  redirect: string;
  until: number;
}

/** Who may have a token. Codes and refresh tokens work once. */
export class Grants {
  /** Where each registered client may be sent back to. */
  readonly #redirects = new BoundedMap<string, string[]>();
  readonly #codes = new BoundedMap<string, Code>();
  readonly #refreshTokens = new BoundedMap<string, Grant>();

  constructor(
    private readonly clock: Clock,
    private readonly random: Random,
  ) {}

  newId(): string {
    return randomBytes(16, this.random).toString("hex");
  }

  register(redirects: string[]): string {
    return this.#file(this.#redirects, redirects);
  }

  redirectsOf(client: string): string[] | undefined {
    return this.#redirects.get(client);
  }

  /** The user is always signed in, and always agrees. */
  authorize(client: string, redirect: string, query: URLSearchParams): { code: string } | Denial {
    if (query.get("response_type") !== "code") return { error: "unsupported_response_type" };
    const challenge = query.get("code_challenge");
    if (!challenge || query.get("code_challenge_method") !== "S256") return { error: "invalid_request" };
    const grant = requested(client, USER, query);
    if ("error" in grant) return grant;
    return { code: this.#file(this.#codes, { ...grant, challenge, redirect, until: this.clock.now() + CODE_LIFE }) };
  }

  /** What a request to the token endpoint is owed. `client` has proved who it is. */
  redeem(client: string, form: URLSearchParams): Grant | Denial {
    const type = form.get("grant_type");
    if (!GRANT_TYPES.includes(type!)) return { error: type ? "unsupported_grant_type" : "invalid_request" };
    if (type === "client_credentials")
      return client === KNOWN_CLIENT.clientId ? requested(client, client, form) : { error: "unauthorized_client" };
    const grant =
      type === "refresh_token" ? take(this.#refreshTokens, form.get("refresh_token")) : this.#takeCode(form);
    if (grant?.client !== client) return { error: "invalid_grant" };
    return requested(client, grant.subject, form, grant);
  }

  /** A client that acts for itself needs none. */
  refreshTokenFor(grant: Grant): string | undefined {
    return grant.subject === USER ? this.#file(this.#refreshTokens, grant) : undefined;
  }

  #takeCode(form: URLSearchParams): Grant | undefined {
    const code = take(this.#codes, form.get("code"));
    if (!code || code.until < this.clock.now()) return undefined;
    const proof = createHash("sha256").update(form.get("code_verifier") ?? "");
    const isOwn =
      proof.digest("base64url") === code.challenge && (form.get("redirect_uri") ?? code.redirect) === code.redirect;
    return isOwn ? code : undefined;
  }

  #file<Value>(map: Map<string, Value>, value: Value): string {
    const id = this.newId();
    map.set(id, value);
    return id;
  }
}

function take<Value>(map: Map<string, Value>, id: string | null): Value | undefined {
  const value = map.get(id ?? "");
  map.delete(id ?? "");
  return value;
}

/** A later request may ask for less scope than the `earlier` one got, but not for more. */
function requested(client: string, subject: string, form: URLSearchParams, earlier?: Grant): Grant | Denial {
  const resource = form.get("resource") ?? earlier?.resource ?? "";
  if (!URL.canParse(resource)) return { error: "invalid_target" };
  const scope = form.get("scope") || (earlier?.scope ?? MCP_SCOPE);
  const allowed = earlier?.scope.split(" ") ?? SCOPES;
  return scope.split(" ").every((one) => allowed.includes(one))
    ? { client, subject, resource, scope }
    : { error: "invalid_scope" };
}
