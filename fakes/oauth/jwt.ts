// Access tokens as RFC 9068 has them. Ed25519 needs no luck to sign, and node:crypto does it without awaiting,
// so virtual time cannot pass meanwhile and one seed gives the same tokens.
import { createPrivateKey, createPublicKey, type JsonWebKey, type KeyObject, sign, verify } from "node:crypto";
import { jsonOrNothing } from "../../src/base/json.js";
import { type Random, randomBytes } from "../random.js";

export interface Claims {
  iss: string;
  aud: string;
  sub: string;
  client_id: string;
  scope: string;
  jti: string;
  /** In seconds. */
  iat: number;
  exp: number;
}

export type PublishedKey = JsonWebKey & { kid: string };

export interface SigningKey {
  secret: KeyObject;
  published: PublishedKey;
}

const ALGORITHM = "EdDSA";
/** What stands before the 32 bytes of an Ed25519 key in PKCS #8 (RFC 8410). */
const PKCS8_HEAD = Buffer.from("302e020100300506032b657004220420", "hex");

export function newSigningKey(kid: string, random: Random): SigningKey {
  const key = Buffer.concat([PKCS8_HEAD, randomBytes(32, random)]);
  const secret = createPrivateKey({ key, format: "der", type: "pkcs8" });
  return {
    secret,
    published: { ...createPublicKey(secret).export({ format: "jwk" }), kid, alg: ALGORITHM, use: "sig" },
  };
}

export function signToken(claims: Claims, { secret, published }: SigningKey): string {
  const signed = [{ alg: ALGORITHM, typ: "at+jwt", kid: published.kid }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  return `${signed}.${sign(null, Buffer.from(signed), secret).toString("base64url")}`;
}

/** The claims of a token that one of these keys has signed. */
export function verifiedClaims(token: string, keyOf: (kid: unknown) => PublishedKey | undefined): Claims | undefined {
  const [, header, claims, signature] = /^([\w-]+)\.([\w-]+)\.([\w-]+)$/.exec(token) ?? [];
  const key = header && keyOf(decoded(header)?.kid);
  if (!key) return undefined;
  const signed = Buffer.from(`${header}.${claims}`);
  const isGenuine = verify(null, signed, { key, format: "jwk" }, Buffer.from(signature!, "base64url"));
  return isGenuine ? (decoded(claims!) as Claims | undefined) : undefined;
}

function decoded(part: string): Record<string, unknown> | undefined {
  return jsonOrNothing(Buffer.from(part, "base64url").toString()) as Record<string, unknown> | undefined;
}
