// Ways to spoil a request, so that a real server refuses it by itself, and its own metrics count that.
import type { Tool } from "../../src/mcp/catalog/tool.js";
import { encodeHeaderValue } from "../../src/mcp/protocol/headers.js";
import { isObject, type JsonObject, type Request } from "../../src/mcp/protocol/wire.js";
import { withParams } from "./with-params.js";

/** Undefined where this request has nothing that could be spoilt. */
export type Spoil = (request: Request) => Request | undefined;

const SPOILT = "mcp-firedrill-spoilt";
const CREDENTIAL_HEADERS = ["authorization", "x-api-key", "api-key"];

/** No part of a secret stays, as servers log the tokens that they refuse. A JWT keeps its claims, to be read as one. */
export const spoilCredentials: Spoil = (request) => {
  const spoilt = CREDENTIAL_HEADERS.flatMap((name) => {
    const value = request.headers[name];
    if (value === undefined) return [];
    const [, scheme = "", secret = ""] = /^(\w+ +)?(.*)$/.exec(value) ?? [];
    const [, claims, signature] = /^(eyJ[\w-]+\.[\w-]+\.)([\w-]+)$/.exec(secret) ?? [];
    if (claims) return [[name, scheme + claims + "A".repeat(signature!.length)]];
    return [[name, scheme + (/^basic/i.test(scheme) ? btoa(`${SPOILT}:${SPOILT}`) : SPOILT)]];
  });
  return spoilt.length > 0 ? { ...request, headers: { ...request.headers, ...Object.fromEntries(spoilt) } } : undefined;
};

/** It has the form of most servers' own. */
const NO_SESSION = "00000000-0000-4000-8000-000000000000";

export const spoilSession: Spoil = (request) => ({
  ...request,
  headers: { ...request.headers, "mcp-session-id": NO_SESSION },
});

export const spoilToolName: Spoil = (request) => withToolName(request, `${SPOILT}-tool`);

/** Leaves out an argument that the tool needs, or else gives one the wrong type. */
export function spoilArguments({ inputSchema = {} }: Tool): Spoil {
  const { required, properties } = inputSchema as JsonObject;
  const [needed] = Array.isArray(required) ? required : [];
  const [typed] = Object.entries(isObject(properties) ? properties : {}).filter(
    ([, schema]) => isObject(schema) && ["string", "number", "integer", "boolean"].includes(schema.type as string),
  );
  const change = needed !== undefined ? { [needed]: undefined } : typed && { [typed[0]]: { spoilt: true } };
  return (request) => change && withArguments(request, change);
}

export function withToolName(request: Request, name: string): Request {
  const headers =
    "mcp-name" in request.headers ? { ...request.headers, "mcp-name": encodeHeaderValue(name) } : request.headers;
  return { ...withParams(request, { name }), headers };
}

/** One that is undefined doesn't go on the wire. */
export function withArguments(request: Request, change: JsonObject): Request {
  const given = request.message?.params?.arguments;
  return withParams(request, { arguments: { ...(isObject(given) && given), ...change } });
}
